// How a warp's lanes wait for each other, and for the rest of the block.

#include <bit>

#include "interpreter/warp.hpp"
#include "machine/diagnosis.hpp"

namespace devsel::sim {

void Warp::arrive_at_collective(const Instruction& instruction, Path path) {
  const Operand& value = instruction.sources[0];
  const Row& values = read(value);
  const Row& masks = read(instruction.sources[instruction.source_count - 1]);

  // Lanes that execute this together may still name different masks, as tiles do.
  while (path.lanes != 0) {
    Path group = {path.position, 0, static_cast<LaneMask>(masks[first_lane(path.lanes)])};
    for_each_lane(path.lanes, [&](unsigned lane) {
      if (static_cast<LaneMask>(masks[lane]) != group.awaited) return;
      group.lanes |= LaneMask{1} << lane;
      offers_[lane] = value.negated ? ~values[lane] : values[lane];
    });

    if (const LaneMask outsiders = group.lanes & ~group.awaited; outsiders != 0) {
      active_lane = first_lane(outsiders);
      diagnose("wrong warp mask: lane ", active_lane, " is not in its own mask ",
               Hex{group.awaited});
    }

    path.lanes &= ~group.lanes;
    at_collective_.push_back(group);
    release_collective(group);
  }
}

/// The members may be at different instructions, if the operation, mode and mask are the same.
bool Warp::release_collective(Path waiter) {
  const Instruction& own = instruction_at(waiter);
  const auto is_partner = [&](const Path& other) {
    const Instruction& theirs = instruction_at(other);
    return other.awaited == waiter.awaited && theirs.execute == own.execute &&
           theirs.variant == own.variant;
  };

  members_ = 0;
  for (const Path& path : at_collective_) members_ |= is_partner(path) ? path.lanes : 0;
  if (members_ != (waiter.awaited & live_)) return false;

  for (const Path& path : at_collective_) {
    if (!is_partner(path)) continue;
    instruction_at(path).execute(*this, instruction_at(path), path.lanes);
    make_ready({path.position + 1, path.lanes});
  }
  std::erase_if(at_collective_, is_partner);
  return true;
}

/// Lanes that have exited are no longer waited for.
void Warp::release_collectives() {
  for (std::size_t i = 0; i < at_collective_.size();) {
    i = release_collective(at_collective_[i]) ? 0 : i + 1;
  }
}

void Warp::check_not_deadlocked() const {
  if (at_collective_.empty()) return;

  const Path& path = at_collective_.front();
  diagnose("wrong warp mask: ", Hex{path.awaited}, " names lanes that never arrive\n  ",
           describe(instruction_at(path), first_lane(path.lanes)));
}

void Warp::tally_barrier() const {
  for (const Path& path : at_barrier_) {
    const Instruction& barrier = instruction_at(path);
    block_.arrivals += static_cast<unsigned>(std::popcount(path.lanes));
    if (barrier.result_count == 0) continue;

    const LaneMask voters = path.lanes & lanes_where(barrier.sources[1]);
    block_.true_votes += static_cast<unsigned>(std::popcount(voters));
  }
}

void Warp::release_barrier() {
  for (const Path& path : at_barrier_) {
    instruction_at(path).execute(*this, instruction_at(path), path.lanes);
    make_ready({path.position + 1, path.lanes});
  }
  at_barrier_.clear();
}

}  // namespace devsel::sim
