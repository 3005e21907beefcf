#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <optional>

#include <devsel/freeze/plan.hpp>

namespace devsel::detail::freezing {

/// Lends ranges of offsets, each as low as it can be.
class FreeRanges {
 public:
  std::size_t take(std::size_t bytes) {
    const auto range = std::ranges::find_if(
        ends_, [&](const auto& free) { return free.second - free.first >= bytes; });
    const auto [begin, end] = *range;
    ends_.erase(range);
    if (begin + bytes < end) ends_[begin + bytes] = end;
    return begin;
  }

  void give_back(std::size_t begin, std::size_t bytes) {
    std::size_t end = begin + bytes;
    if (const auto after = ends_.extract(end)) end = after.mapped();
    const auto next = ends_.lower_bound(begin);
    if (next != ends_.begin() && std::prev(next)->second == begin) begin = std::prev(next)->first;
    ends_[begin] = end;
  }

 private:
  std::map<std::size_t, std::size_t> ends_{{0, SIZE_MAX}};  ///< Of each free range, by its start.
};

/// Places each intermediate result in the arena, from its first step to its last.
inline void plan_arena(Plan& plan) {
  std::map<BufferId, std::size_t> last_steps;
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    for (const BufferId buffer : plan.steps[i].buffers) {
      if (plan.buffers[buffer].constant == nullptr) last_steps[buffer] = i;
    }
  }
  for (const auto* views : {&plan.inputs, &plan.outputs}) {
    for (const std::optional<View>& view : *views) {
      if (view) last_steps.erase(view->buffer);
    }
  }

  // A GPU's kernels may assume the alignment of its allocator.
  const std::size_t alignment = plan.device.is_cpu() ? 64 : 512;
  const auto size_of = [&](BufferId buffer) {
    return (plan.buffers[buffer].bytes + alignment - 1) / alignment * alignment;
  };

  FreeRanges ranges;
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    // A result that takes an operand's place is written to lines that are already in the cache.
    const BufferId result = plan.steps[i].buffers.front();
    for (const BufferId operand : plan.steps[i].may_overwrite) {
      if (!last_steps.contains(result) || !last_steps.contains(operand) || last_steps[operand] != i)
        continue;
      plan.arena_offsets[result] = plan.arena_offsets[operand];
      last_steps.erase(operand);
      break;
    }

    for (const BufferId buffer : plan.steps[i].buffers) {
      if (!last_steps.contains(buffer) || plan.arena_offsets.contains(buffer)) continue;
      const std::size_t offset = plan.arena_offsets[buffer] = ranges.take(size_of(buffer));
      plan.arena_bytes = std::max(plan.arena_bytes, offset + size_of(buffer));
    }
    for (const BufferId buffer : plan.steps[i].buffers) {
      const auto last = last_steps.find(buffer);
      if (last == last_steps.end() || last->second != i) continue;
      ranges.give_back(plan.arena_offsets[buffer], size_of(buffer));
      last_steps.erase(last);
    }
  }
}

}  // namespace devsel::detail::freezing
