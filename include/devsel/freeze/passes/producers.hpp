#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include <devsel/freeze/trace.hpp>

namespace devsel::detail::freezing {

/// Follows values back to the steps that made them, before any step is fused.
class Producers {
 public:
  explicit Producers(Trace& trace) : trace_{trace}, uses_{trace.uses()} {}

  /// The step that alone wrote a whole buffer, if the buffers that it read have not changed since.
  Step* step_for(const Formula::Source& source) const {
    const View* view = std::get_if<View>(&source);
    if (view == nullptr || view->buffer >= uses_.size() || !trace_.is_whole(*view) ||
        uses_[view->buffer].writers.size() != 1)
      return nullptr;

    const std::size_t position = uses_[view->buffer].writers.front();
    const auto changes_later = [&](BufferId buffer) {
      return buffer >= uses_.size() ||
             (!uses_[buffer].writers.empty() && uses_[buffer].writers.back() > position);
    };
    return std::ranges::any_of(trace_.steps[position].reads(), changes_later)
               ? nullptr
               : &trace_.steps[position];
  }

  template <class Functor>
  const Formula* formula(const Formula::Source& source) const {
    const Step* step = step_for(source);
    return step != nullptr && !step->formulas.empty() && step->formulas.front().is<Functor>()
               ? step->formulas.data()
               : nullptr;
  }

  template <class Kernel>
  const Kernel* kernel(const Formula::Source& source) const {
    const Step* step = step_for(source);
    return step != nullptr && step->replayed ? step->replayed->kernel.as<Kernel>() : nullptr;
  }

  bool has_one_reader(BufferId buffer) const {
    return uses_[buffer].readers.size() == 1 && !uses_[buffer].is_output;
  }

  /// Whether the source is a whole buffer of `count` elements, in order.
  bool is_all_of(const Formula::Source& source, std::int64_t count) const {
    const View* view = std::get_if<View>(&source);
    return view != nullptr && trace_.is_whole(*view) && view->layout.numel() == count;
  }

 private:
  Trace& trace_;
  std::vector<Uses> uses_;
};

}  // namespace devsel::detail::freezing
