#include "interpreter/warp.hpp"

#include <algorithm>
#include <limits>

#include "machine/diagnosis.hpp"

namespace devsel::sim {
namespace {

// A loop that has polled memory this often gives way, in case it is waiting for another thread.
constexpr unsigned polls_before_yielding = 4;

std::string describe_point(const Dimensions& point) {
  return text("(", point[0], ", ", point[1], ", ", point[2], ")");
}

}  // namespace

void Warp::start(WarpStorage& storage) {
  const Program& program = *block_.launch.program;
  if (storage.registers.size() < program.register_rows) {
    storage.registers.resize(program.register_rows);
  }
  storage.local_memory.assign(program.local_bytes * warp_size, std::byte{0xFF});
  registers_ = storage.registers.data();
  local_memory_ = storage.local_memory.data();

  const std::size_t threads = volume(block_.launch.block_size) - thread(0);
  live_ = threads >= warp_size ? all_lanes : (LaneMask{1} << threads) - 1;
  make_ready({0, live_});
}

void Warp::run() {
  for (const Path& path : yielded_) make_ready(path);
  yielded_.clear();

  while (!ready_.empty()) follow(take_next_path());
}

void Warp::make_ready(Path path) {
  auto slot = ready_.end();
  while (slot != ready_.begin() && slot[-1].position <= path.position) --slot;

  if (slot != ready_.end() && slot->position == path.position) {
    slot->lanes |= path.lanes;
  } else {
    ready_.insert(slot, path);
  }
}

Warp::Path Warp::take_next_path() {
  if (!block_.one_lane) {
    const Path path = ready_.back();
    ready_.pop_back();
    return path;
  }

  // The lowest lane always goes first, so it gets as far ahead of the others as it legally can.
  const auto owner = std::min_element(ready_.begin(), ready_.end(), [](Path a, Path b) {
    return first_lane(a.lanes) < first_lane(b.lanes);
  });
  const Path path = {owner->position, LaneMask{1} << first_lane(owner->lanes)};
  owner->lanes &= ~path.lanes;
  if (owner->lanes == 0) ready_.erase(owner);
  return path;
}

void Warp::follow(Path path) {
  const bool may_meet = !ready_.empty() && !block_.one_lane;
  const auto meeting =
      may_meet ? ready_.back().position : std::numeric_limits<std::uint32_t>::max();

  try {
    for (; path.position < meeting; ++path.position) {
      const Instruction& instruction = instruction_at(path);
      LaneMask lanes = path.lanes;
      if (instruction.guarded) lanes &= lanes_where(instruction.guard);
      if (lanes == 0) continue;

      if (instruction.flow != Flow::next) {
        if (lanes != path.lanes) make_ready({path.position + 1, path.lanes & ~lanes});
        return divert(instruction, {path.position, lanes});
      }
      polls_ += instruction.polls ? 1 : 0;
      instruction.execute(*this, instruction, lanes);
    }
  } catch (Diagnosis& diagnosis) {
    diagnosis.add_context(describe(instruction_at(path), active_lane));
    throw;
  }
  make_ready(path);
}

LaneMask Warp::lanes_where(const Operand& predicate) const {
  const Row& values = read(predicate);
  LaneMask lanes = 0;
#pragma GCC unroll 32
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    lanes |= static_cast<LaneMask>(values[lane] & 1) << lane;
  }
  return predicate.negated ? ~lanes : lanes;
}

void Warp::divert(const Instruction& instruction, Path path) {
  switch (instruction.flow) {
    case Flow::branch:
      if (instruction.target <= path.position && polls_ >= polls_before_yielding) {
        polls_ = 0;
        yielded_.push_back({instruction.target, path.lanes});
      } else {
        make_ready({instruction.target, path.lanes});
      }
      break;
    case Flow::exit:
      live_ &= ~path.lanes;
      release_collectives();
      break;
    case Flow::warp_collective: arrive_at_collective(instruction, path); break;
    case Flow::block_barrier: at_barrier_.push_back(path); break;
    case Flow::next: break;
  }
}

std::string Warp::describe(const Instruction& instruction, unsigned lane) const {
  return text("at `", instruction.source_text, "`, thread ",
              describe_point(coordinates(thread(lane), block_.launch.block_size)), " of block ",
              describe_point(block_.index));
}

}  // namespace devsel::sim
