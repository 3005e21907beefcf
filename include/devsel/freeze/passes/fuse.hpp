#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include <devsel/backend/cpu/fused/chain.hpp>
#include <devsel/freeze/trace.hpp>
#include <devsel/tensor/untyped/views.hpp>

namespace devsel::detail::freezing {

/// Gives each formula the shape of `images`, which has as many elements, if strides can express
/// that.
inline bool reshape_formulas(std::vector<Formula>& formulas, const Shape& images) {
  std::vector<Formula> reshaped = formulas;
  for (Formula& formula : reshaped) {
    for (Formula::Source& source : formula.sources) {
      View* view = std::get_if<View>(&source);
      if (view == nullptr) continue;
      const std::optional<Layout> layout =
          expanded(view->layout, formula.shape, view->dtype).reshaped(images);
      if (!layout) return false;
      view->layout = *layout;
    }
    formula.shape = images;
  }
  formulas = std::move(reshaped);
  return true;
}

/// Whether each element of the step's result needs only the same element of `buffer`.
inline bool reads_in_step(const Trace& trace, const Step& step, BufferId buffer) {
  return std::ranges::all_of(step.formulas, [&](const Formula& formula) {
    return std::ranges::all_of(formula.sources, [&](const Formula::Source& source) {
      const View* view = std::get_if<View>(&source);
      return view == nullptr || view->buffer != buffer ||
             (trace.is_whole(*view) && view->layout.numel() == formula.shape.numel());
    });
  });
}

/// Moves each head or formula into the step of formulas that alone reads its result.
inline void fuse_steps(Trace& trace) {
  const std::vector<Uses> uses = trace.uses();
  std::vector<std::size_t> owners(trace.steps.size());
  std::iota(owners.begin(), owners.end(), 0);

  for (std::size_t i = trace.steps.size(); i-- > 0;) {
    Step& step = trace.steps[i];
    if (step.replayed) continue;
    const Uses& result = uses[step.result()];
    if (result.is_output || result.readers.empty() || result.writers.size() > 1) continue;

    const std::size_t owner = owners[result.readers.front()];
    Step& reader = trace.steps[owner];
    const auto is_in_reader = [&](std::size_t position) { return owners[position] == owner; };
    const auto changes_later = [&](BufferId buffer) {
      return !uses[buffer].writers.empty() && uses[buffer].writers.back() > i;
    };
    if (reader.replayed || reader.head ||
        reader.formulas.size() + step.formulas.size() > cpu::max_chain_links)
      continue;
    if (!std::ranges::all_of(result.readers, is_in_reader) ||
        std::ranges::any_of(step.reads(), changes_later) ||
        !reads_in_step(trace, reader, step.result()))
      continue;
    if (step.head && step.head->is_image &&
        !reshape_formulas(reader.formulas, step.head->image_shape()))
      continue;

    reader.name = step.name + " + " + reader.name;
    reader.head = step.head;
    reader.formulas.insert(reader.formulas.begin(), step.formulas.begin(), step.formulas.end());
    owners[i] = owner;
  }

  std::vector<Step> fused;
  for (std::size_t i = 0; i < owners.size(); ++i) {
    if (owners[i] == i) fused.push_back(std::move(trace.steps[i]));
  }
  trace.steps = std::move(fused);
}

}  // namespace devsel::detail::freezing
