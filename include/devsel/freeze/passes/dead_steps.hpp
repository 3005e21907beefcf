#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <devsel/freeze/trace.hpp>

namespace devsel::detail::freezing {

/// Removes the steps on which no output depends, except those that can report bad data.
inline void remove_dead_steps(Trace& trace) {
  std::vector<bool> is_needed(trace.buffers.size());
  for (const std::optional<View>& output : trace.outputs) {
    if (output) is_needed[output->buffer] = true;
  }

  std::vector<Step> kept;
  for (std::size_t i = trace.steps.size(); i-- > 0;) {
    Step& step = trace.steps[i];
    const std::vector<BufferId> writes = step.writes();
    const bool checks = step.replayed && !step.replayed->kernel.reporters.empty();
    if (!checks && std::ranges::none_of(writes, [&](BufferId buffer) { return is_needed[buffer]; }))
      continue;

    for (const BufferId buffer : step.reads()) is_needed[buffer] = true;
    for (const BufferId buffer : writes) is_needed[buffer] = true;
    kept.push_back(std::move(step));
  }
  trace.steps.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
}

}  // namespace devsel::detail::freezing
