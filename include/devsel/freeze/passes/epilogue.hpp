#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include <devsel/freeze/passes/recognise.hpp>
#include <devsel/ops/activation/kernel/piecewise.hpp>
#include <devsel/ops/arithmetic/kernel.hpp>
#include <devsel/ops/math/kernel/activation.hpp>

namespace devsel::detail::freezing {

/// A formula's source, with a dimension for each of the formula's, in the order of the step's
/// memory.
inline Layout in_memory_order(const Step& step, const Formula& formula, const View& source) {
  const Layout layout = expanded(source.layout, formula.shape, source.dtype);
  if (!step.has_channels_last) return layout;
  return transposed(transposed(layout, 1, 2), 2, 3);
}

/// The first of a head's formulas, as far as a cpu::Epilogue can apply them in registers.
class AbsorbedFormulas {
 public:
  AbsorbedFormulas(const Trace& trace, const Step& step)
      : scale(static_cast<std::size_t>(step.head->filters), 1),
        shift(scale.size()),
        result{step.head->result},
        trace_{trace},
        step_{step} {
    if (step.head->bias)
      std::copy_n(trace.values_of(*step.head->bias), shift.size(), shift.begin());
    while (absorb(&AbsorbedFormulas::take_affine)) {
    }
    absorb(&AbsorbedFormulas::take_residual);
    absorb(&AbsorbedFormulas::take_clamp);
  }

  std::vector<double> scale;
  std::vector<double> shift;
  std::optional<View> residual;
  float low = -math::infinity<float>;
  float high = math::infinity<float>;
  std::size_t count = 0;
  BufferId result;

 private:
  using Values = std::vector<double>;

  bool is_result(const Formula::Source& source) const {
    const View* view = std::get_if<View>(&source);
    return view != nullptr && view->buffer == result;
  }

  /// The next formula must be the only one to read the result so far.
  bool absorb(bool (AbsorbedFormulas::*take)(const Formula&)) {
    const auto reads = [&](const Formula& formula) {
      return std::ranges::count_if(formula.sources,
                                   [&](const auto& source) { return is_result(source); });
    };
    const auto rest = std::span{step_.formulas}.subspan(count);
    if (rest.empty() || reads(rest.front()) != 1 || std::ranges::any_of(rest.subspan(1), reads) ||
        !(this->*take)(rest.front()))
      return false;
    result = rest.front().result;
    ++count;
    return true;
  }

  /// The source's values, if they are finite constants that depend only on the filter.
  std::optional<Values> per_filter(const Formula& formula, const Formula::Source& source) const {
    Values values(scale.size());
    if (const View* view = std::get_if<View>(&source)) {
      const std::int64_t filters = step_.head->filters;
      const std::optional<Layout> matrix =
          in_memory_order(step_, formula, *view)
              .reshaped({formula.shape.numel() / filters, filters});
      if (!trace_.is_constant(*view) || !matrix ||
          (matrix->shape[0] > 1 && matrix->strides[0] != 0))
        return std::nullopt;
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = trace_.values_of(*view)[static_cast<std::int64_t>(i) * matrix->strides[1]];
    } else {
      std::ranges::fill(values, std::get<float>(source));
    }
    return std::ranges::all_of(values, [](double value) { return math::is_finite(value); })
               ? std::optional{values}
               : std::nullopt;
  }

  bool take_affine(const Formula& formula) {
    const bool commutes = formula.is<Add>() || formula.is<Mul>();
    if (!commutes && !(is_result(formula.sources[0]) &&
                       (formula.is<Sub>() || formula.is<Div>() || formula.is<Standardize>())))
      return false;

    std::vector<Values> others;
    for (const Formula::Source& source : formula.sources) {
      if (is_result(source)) continue;
      std::optional<Values> values = per_filter(formula, source);
      if (!values) return false;
      others.push_back(std::move(*values));
    }

    Values new_scale = scale;
    Values new_shift = shift;
    for (std::size_t i = 0; i < scale.size(); ++i) {
      const double other = others[0][i];
      const double factor = formula.is<Mul>()           ? other
                            : formula.is<Div>()         ? 1 / other
                            : formula.is<Standardize>() ? others[1][i]
                                                        : 1;
      const double before = formula.is<Add>()                                ? other
                            : formula.is<Sub>() || formula.is<Standardize>() ? -other
                                                                             : 0;
      new_scale[i] *= factor;
      new_shift[i] =
          ((shift[i] + before) * factor) + (formula.is<Standardize>() ? others[2][i] : 0);
      if (!(math::abs(new_scale[i]) + math::abs(new_shift[i]) <= math::highest<float>))
        return false;
    }
    scale = std::move(new_scale);
    shift = std::move(new_shift);
    return true;
  }

  bool take_residual(const Formula& formula) {
    if (!formula.is<Add>()) return false;
    const View* other = std::get_if<View>(&formula.sources[is_result(formula.sources[0]) ? 1 : 0]);
    if (other == nullptr || !in_memory_order(step_, formula, *other).is_contiguous()) return false;
    residual = *other;
    return true;
  }

  bool take_clamp(const Formula& formula) {
    if (formula.is<Relu>()) {
      low = 0;
    } else if (formula.is<HardLimit>()) {
      HardLimit limit{};
      std::memcpy(static_cast<void*>(&limit), &formula.functor, sizeof limit);
      low = static_cast<float>(limit.low);
      high = static_cast<float>(limit.high);
    }
    return formula.is<Relu>() || formula.is<HardLimit>();
  }

  const Trace& trace_;
  const Step& step_;
};

}  // namespace devsel::detail::freezing
