// cp.async and the mbarriers that track it, which Thrust's transform uses from sm_90 on.
// A copy finishes as soon as it is issued, so a kernel that forgets to wait for one is not caught.

#include "instructions/addressing.hpp"
#include "instructions/decode.hpp"

namespace devsel::sim {
namespace {

constexpr std::size_t bulk_alignment = 16;

/// The contents of an mbarrier, which PTX leaves to the implementation.
struct Barrier {
  std::int32_t pending_bytes;
  std::uint16_t pending_arrivals;
  std::uint16_t expected_arrivals : 15;
  bool parity : 1;

  void update(unsigned arrivals, std::int32_t bytes) {
    pending_arrivals = static_cast<std::uint16_t>(pending_arrivals - arrivals);
    pending_bytes += bytes;
    if (pending_arrivals != 0 || pending_bytes != 0) return;

    pending_arrivals = expected_arrivals;
    parity = !parity;
  }
};

static_assert(sizeof(Barrier) == 8);

/// One lane's operands.
struct Lane {
  Warp& warp;
  const Instruction& instruction;
  unsigned lane;

  std::uint32_t number(unsigned source) const {
    return static_cast<std::uint32_t>(warp.read(instruction.sources[source])[lane]);
  }

  Bits address(unsigned source, Space space, std::size_t alignment) const {
    return effective_address(warp, instruction.sources[source], space, lane, alignment);
  }

  Barrier& barrier(unsigned source) const {
    const Bits at = address(source, instruction.space, sizeof(Barrier));
    return *reinterpret_cast<Barrier*>(
        windowed_bytes(warp, lane, at, sizeof(Barrier), Access::write));
  }

  /// Copies `present` bytes from global to shared memory, and fills the rest of `size` with zeros.
  void copy(std::size_t size, std::size_t present, std::size_t alignment) const {
    if (present > size) diagnose("cp.async reads ", present, " bytes into ", size);
    const Bits to = address(0, Space::shared, alignment);
    std::byte* destination = windowed_bytes(warp, lane, to, size, Access::write);
    std::memset(destination, 0, size);
    if (present == 0) return;

    const Bits from = address(1, Space::global, alignment);
    std::memcpy(destination, bytes_at<Access::read>(warp, lane, from, present), present);
  }

  void give(Bits result) const { warp.write(instruction.results[0])[lane] = result; }
};

template <void (*action)(const Lane&)>
void in_each_lane(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  for_each_lane(lanes, [&](unsigned lane) { action({warp, instruction, lane}); });
}

void copy(const Lane& lane) {
  const std::size_t size = lane.number(2);
  if (lane.instruction.source_count < 4) return lane.copy(size, size, size);

  // The last operand is either the source's size, or whether to ignore the source.
  const Operand& last = lane.instruction.sources[3];
  if (!last.is_predicate) return lane.copy(size, lane.number(3), size);
  lane.copy(size, lane.warp.test(last, lane.lane) ? 0 : size, size);
}

void copy_in_bulk(const Lane& lane) {
  const std::uint32_t size = lane.number(2);
  lane.copy(size, size, bulk_alignment);
  lane.barrier(3).update(0, -static_cast<std::int32_t>(size));
}

void initialise(const Lane& lane) {
  Barrier& barrier = lane.barrier(0) = {};
  barrier.expected_arrivals = lane.number(1) & 0x7FFF;
  barrier.pending_arrivals = barrier.expected_arrivals;
}

// An arrival's token is the parity of its phase, so both ways of waiting work alike.
void arrive(const Lane& lane) {
  const unsigned arrivals = lane.instruction.source_count == 2 ? lane.number(1) : 1;
  lane.give(lane.barrier(0).parity);
  lane.barrier(0).update(arrivals, 0);
}

void arrive_expecting_bytes(const Lane& lane) {
  const auto bytes = static_cast<std::int32_t>(lane.number(1));
  lane.give(lane.barrier(0).parity);
  lane.barrier(0).update(1, bytes);
}

void test_phase(const Lane& lane) {
  const bool complete = lane.barrier(0).parity != ((lane.number(1) & 1) != 0);
  if (complete) lane.warp.block().shared_memory.synchronise_block();
  lane.give(complete ? 1 : 0);
}

Handler decode_copy(Statement& statement, Instruction& instruction) {
  statement.has_result = false;
  statement.require(statement.take("async"));
  if (statement.take_one_of({"commit_group", "wait_group", "wait_all"})) return do_nothing;

  // The destination's space comes first, and only copies into shared memory are offered.
  statement.require(statement.precedes("shared", "global") && statement.take("global"));
  statement.ignore({"shared", "shared::cta", "shared::cluster", "ca", "cg", "L2::128B"});
  instruction.space = Space::shared;
  if (!statement.take("bulk")) return in_each_lane<copy>;

  statement.require(statement.take("mbarrier::complete_tx::bytes"));
  return in_each_lane<copy_in_bulk>;
}

Handler decode_mbarrier(Statement& statement, Instruction& instruction) {
  statement.take_type();
  instruction.space = take_space(statement);
  take_ordering(statement);

  if (statement.take("arrive")) {
    return statement.take("expect_tx") ? in_each_lane<arrive_expecting_bytes>
                                       : in_each_lane<arrive>;
  }
  if (statement.take_one_of({"test_wait", "try_wait"})) {
    statement.ignore({"parity"});
    instruction.polls = true;
    return in_each_lane<test_phase>;
  }

  statement.has_result = false;
  if (statement.take("inval")) return do_nothing;
  statement.require(statement.take("init"));
  return in_each_lane<initialise>;
}

}  // namespace

Handler decode_async_copy(Statement& statement, Instruction& instruction) {
  if (statement.is("cp")) return decode_copy(statement, instruction);
  return statement.is("mbarrier") ? decode_mbarrier(statement, instruction) : nullptr;
}

}  // namespace devsel::sim
