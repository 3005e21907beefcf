// Barriers, fences and the warp's collectives. The waiting itself is in interpreter/rendezvous.cpp:
// these handlers run once everyone has arrived.

#include "instructions/addressing.hpp"
#include "instructions/decode.hpp"
#include "instructions/lanewise.hpp"

namespace devsel::sim {
namespace {

void broadcast(Warp& warp, const Operand& result, LaneMask lanes, Bits value) {
  for_each_lane(lanes, [&](unsigned lane) { warp.write(result)[lane] = value; });
}

/// The members whose offer satisfies `predicate`.
LaneMask members_where(const Warp& warp, auto predicate) {
  LaneMask found = 0;
  for_each_lane(warp.members(), [&](unsigned lane) {
    if (predicate(warp.offers()[lane])) found |= LaneMask{1} << lane;
  });
  return found;
}

enum class Shuffle { up, down, butterfly, index };

void shuffle(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const auto mode = static_cast<Shuffle>(instruction.variant);
  for_each_lane(lanes, [&](unsigned lane) {
    const int self = static_cast<int>(lane);
    const int b = static_cast<int>(warp.read(instruction.sources[1])[lane] & 31);
    const int c = static_cast<int>(warp.read(instruction.sources[2])[lane] & 0x1F1F);
    const int segment_mask = c >> 8;
    const int segment = self & segment_mask;
    const int bound = segment | (c & 31 & ~segment_mask);

    const int candidates[] = {self - b, self + b, self ^ b, segment | (b & ~segment_mask)};
    const int wanted = candidates[instruction.variant];
    const bool in_range = mode == Shuffle::up ? wanted >= bound : wanted <= bound;
    const unsigned source = in_range ? static_cast<unsigned>(wanted) : lane;

    // Correct code may fetch the undefined value of an absent lane, as long as it discards it.
    const bool present = has_lane(warp.members(), source);
    warp.write(instruction.results[0])[lane] = present ? warp.offers()[source] : ~Bits{0};
    warp.write(instruction.results[1])[lane] = in_range ? 1 : 0;
  });
}

void vote(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const LaneMask ballot = members_where(warp, [](Bits offer) { return (offer & 1) != 0; });
  const bool all = ballot == warp.members();
  const bool any = ballot != 0;
  const Bits outcomes[] = {Bits{all}, Bits{any}, Bits{all || !any}, ballot};
  broadcast(warp, instruction.results[0], lanes, outcomes[instruction.variant]);
}

void match(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const bool needs_all = instruction.variant == 1;
  for_each_lane(lanes, [&](unsigned lane) {
    const Bits own = extend(warp.offers()[lane], instruction.type);
    const LaneMask same =
        members_where(warp, [&](Bits offer) { return extend(offer, instruction.type) == own; });
    const bool all = same == warp.members();
    warp.write(instruction.results[0])[lane] = needs_all && !all ? 0 : same;
    warp.write(instruction.results[1])[lane] = all ? 1 : 0;
  });
}

void elect(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const unsigned leader = first_lane(warp.members());
  broadcast(warp, instruction.results[0], lanes, leader);
  for_each_lane(lanes, [&](unsigned lane) {
    warp.write(instruction.results[1])[lane] = lane == leader ? 1 : 0;
  });
}

void reduce(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const auto offer = [&](unsigned lane) {
    return static_cast<std::int64_t>(extend(warp.offers()[lane], instruction.type));
  };

  const LaneMask members = warp.members();
  std::int64_t total = offer(first_lane(members));
  for_each_lane(members & (members - 1), [&](unsigned lane) {
    const std::int64_t x = offer(lane);
    const std::int64_t outcomes[] = {
        total + x, x < total ? x : total, x > total ? x : total, total & x, total | x, total ^ x};
    total = outcomes[instruction.variant];
  });
  broadcast(warp, instruction.results[0], lanes, static_cast<Bits>(total));
}

void reduce_block(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const unsigned votes = warp.block().true_votes;
  const Bits outcomes[] = {votes, Bits{votes == warp.block().arrivals}, Bits{votes != 0}};
  broadcast(warp, instruction.results[0], lanes, outcomes[instruction.variant]);
}

/// Each handler's list of outcomes is in the order of the modes given here.
void take_mode(Statement& statement, Instruction& instruction,
               std::initializer_list<std::string_view> modes) {
  const auto mode = statement.take_one_of(modes);
  statement.require(mode.has_value());
  instruction.variant = static_cast<unsigned>(*mode);
  instruction.type = statement.take_type();
}

Handler decode_collective(Statement& statement, Instruction& instruction) {
  instruction.flow = Flow::warp_collective;
  statement.require(statement.take("sync") && !statement.has_floating_type());

  if (statement.is("elect")) return elect;
  if (statement.is("shfl")) {
    take_mode(statement, instruction, {"up", "down", "bfly", "idx"});
    return shuffle;
  }
  if (statement.is("vote")) {
    take_mode(statement, instruction, {"all", "any", "uni", "ballot"});
    return vote;
  }
  if (statement.is("match")) {
    take_mode(statement, instruction, {"any", "all"});
    return match;
  }
  take_mode(statement, instruction, {"add", "min", "max", "and", "or", "xor"});
  return reduce;
}

Handler decode_barrier(Statement& statement, Instruction& instruction) {
  statement.ignore({"cta", "aligned"});
  statement.has_result = statement.take("red");
  instruction.flow = Flow::block_barrier;

  // One more operand would count the threads of a barrier for only part of the block.
  statement.require(statement.operand_sizes.size() == (statement.has_result ? 3 : 1));
  if (statement.has_result) {
    take_mode(statement, instruction, {"popc", "and", "or"});
    return reduce_block;
  }

  statement.require(statement.take("sync"));
  if (!statement.take("warp")) return do_nothing;

  instruction.flow = Flow::warp_collective;
  return [](Warp& warp, const Instruction&, LaneMask) {
    warp.block().shared_memory.synchronise_warp(warp.index());
  };
}

/// Threads can order their accesses with a fence and a flag, which the race check cannot follow.
void fence(Warp& warp, const Instruction& /*instruction*/, LaneMask /*lanes*/) {
  warp.block().shared_memory.synchronise_block();
}

Handler decode_without_result(Statement& statement, Instruction& instruction) {
  statement.has_result = false;
  if (statement.is("trap")) {
    return [](Warp&, const Instruction&, LaneMask) { throw KernelAbort{.is_assertion = false}; };
  }
  if (statement.is_one_of({"membar", "fence"})) {
    statement.ignore({"gl", "proxy", "async", "shared::cta"});
    take_ordering(statement);
    return fence;
  }

  // What is left has no effect when kernels run one after another and there are no caches.
  if (statement.is("exit")) instruction.flow = Flow::exit;
  instruction.polls = statement.is("nanosleep");
  statement.ignore({"u32", "global", "local", "L1", "L2", "wait", "launch_dependents"});
  return do_nothing;
}

}  // namespace

Handler decode_synchronisation(Statement& statement, Instruction& instruction) {
  if (statement.is_one_of({"shfl", "vote", "match", "redux", "elect"})) {
    return decode_collective(statement, instruction);
  }
  if (statement.is_one_of({"bar", "barrier"})) return decode_barrier(statement, instruction);
  if (statement.is_one_of(
          {"trap", "exit", "membar", "fence", "nanosleep", "prefetch", "griddepcontrol"})) {
    return decode_without_result(statement, instruction);
  }
  if (!statement.is("activemask")) return nullptr;

  statement.take_type();
  return [](Warp& warp, const Instruction& read, LaneMask lanes) {
    broadcast(warp, read.results[0], lanes, lanes);
  };
}

}  // namespace devsel::sim
