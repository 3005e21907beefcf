#pragma once

// Finds layer and RMS normalisation where a model computes z * rsqrt(mean(z * z) + eps), or divides
// by the square root. For layer normalisation, z is x - mean(x).

#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include <devsel/freeze/passes/producers.hpp>
#include <devsel/ops/arithmetic/kernel.hpp>
#include <devsel/ops/math/kernel/transcendental.hpp>
#include <devsel/ops/normalization/cpu.hpp>
#include <devsel/ops/reduction/kernel.hpp>
#include <devsel/tensor/untyped/views.hpp>

namespace devsel::detail::freezing {

class SpelledNorms {
 public:
  /// From the last step, so that a norm is found with its weight and its bias.
  static void replace(Trace& trace) {
    const SpelledNorms norms{trace};
    for (std::size_t i = trace.steps.size(); i-- > 0;) {
      Step& step = trace.steps[i];
      if (step.formulas.empty()) continue;
      const View result{step.result(), Layout::contiguous(step.formulas.front().shape)};
      if (const std::optional<Norm> norm = norms.with_parameters(result))
        step = norms.step_for(*norm, result);
    }
  }

 private:
  using Source = Formula::Source;
  using RowMean = Reduce<Mean, float>;

  struct Norm {
    View in;
    Shape matrix;  ///< [rows, length]
    float eps;
    bool centers;
    std::optional<View> weight = {};
    std::optional<View> bias = {};
  };

  explicit SpelledNorms(Trace& trace) : trace_{trace}, producers_{trace} {}

  /// Whether the source, broadcast in the formula, has these strides over the matrix.
  static bool varies_as(const Formula& formula, const Source& source, const Shape& matrix,
                        const Shape& strides) {
    const View* view = std::get_if<View>(&source);
    if (view == nullptr || formula.shape.numel() != matrix.numel()) return false;
    const std::optional<Layout> layout =
        expanded(view->layout, formula.shape, view->dtype).reshaped(matrix);
    return layout && (matrix[0] == 1 || layout->strides[0] == strides[0]) &&
           layout->strides[1] == strides[1];
  }

  /// `find(inner)` for the operand of the functor whose other operand has a value for each column.
  template <class Functor, class Find>
  std::optional<Norm> with_columns(const Source& source, std::optional<View> Norm::* columns,
                                   Find find) const {
    const Formula* formula = producers_.formula<Functor>(source);
    for (std::size_t side = 0; formula != nullptr && side < 2; ++side) {
      std::optional<Norm> norm = find(formula->sources[side]);
      if (!norm || !varies_as(*formula, formula->sources[1 - side], norm->matrix, {0, 1})) continue;
      (*norm).*columns = std::get<View>(formula->sources[1 - side]);
      return norm;
    }
    return find(source);
  }

  std::optional<Norm> with_parameters(const Source& source) const {
    return with_columns<Add>(source, &Norm::bias, [&](const Source& scaled) {
      return with_columns<Mul>(scaled, &Norm::weight,
                               [&](const Source& plain) { return standardised(plain); });
    });
  }

  std::optional<Norm> standardised(const Source& source) const {
    if (const Formula* quotient = producers_.formula<Div>(source))
      return scaled_by(*quotient, 0, producers_.formula<Sqrt>(quotient->sources[1]));

    const Formula* product = producers_.formula<Mul>(source);
    for (std::size_t side = 0; product != nullptr && side < 2; ++side) {
      if (auto norm =
              scaled_by(*product, side, producers_.formula<Rsqrt>(product->sources[1 - side])))
        return norm;
    }
    return std::nullopt;
  }

  /// The operand of `scaling` on `side` is the values, and the other is the result of `root`.
  std::optional<Norm> scaled_by(const Formula& scaling, std::size_t side,
                                const Formula* root) const {
    const Formula* sum = root != nullptr ? producers_.formula<Add>(root->sources[0]) : nullptr;
    const float* eps = sum != nullptr ? std::get_if<float>(&sum->sources[1]) : nullptr;
    const RowMean* mean = eps != nullptr ? producers_.kernel<RowMean>(sum->sources[0]) : nullptr;
    if (mean == nullptr || mean->inner != 1 || mean->length < 2 || !(*eps > 0)) return std::nullopt;

    const Shape matrix{mean->outer, mean->length};
    const Formula* square = producers_.formula<Mul>(trace_.view_at(mean->in, matrix));
    if (square == nullptr || !varies_as(scaling, scaling.sources[1 - side], matrix, {1, 0}))
      return std::nullopt;

    std::optional<Norm> norm;
    for (const Source& values : {scaling.sources[side], square->sources[0], square->sources[1]}) {
      if (!producers_.is_all_of(values, matrix.numel())) return std::nullopt;
      const std::optional<View> raw = before_centring(values, matrix);
      const Norm own{raw.value_or(std::get<View>(values)), matrix, *eps, raw.has_value()};
      if (norm && (norm->in.buffer != own.in.buffer || norm->centers != own.centers))
        return std::nullopt;
      norm = own;
    }
    return norm;
  }

  /// x, for x - mean(x).
  std::optional<View> before_centring(const Source& source, const Shape& matrix) const {
    const Formula* difference = producers_.formula<Sub>(source);
    const RowMean* mean =
        difference != nullptr ? producers_.kernel<RowMean>(difference->sources[1]) : nullptr;
    if (mean == nullptr || mean->inner != 1 || Shape{mean->outer, mean->length} != matrix)
      return std::nullopt;
    if (!producers_.is_all_of(difference->sources[0], matrix.numel()) ||
        !varies_as(*difference, difference->sources[1], matrix, {1, 0}))
      return std::nullopt;

    const View& values = std::get<View>(difference->sources[0]);
    return trace_.view_at(mean->in, matrix).buffer == values.buffer ? std::optional{values}
                                                                    : std::nullopt;
  }

  Step step_for(const Norm& norm, const View& result) const {
    const std::int64_t rows = norm.matrix[0];
    const auto or_filled = [&](const std::optional<View>& columns, float value) {
      return columns ? *columns
                     : View{trace_.add_floats(
                                std::vector(static_cast<std::size_t>(norm.matrix[1]), value)),
                            Layout::contiguous({norm.matrix[1]})};
    };
    const View weight = or_filled(norm.weight, 1);
    const View bias = or_filled(norm.bias, 0);
    const Shape statistics{Standardizers<float>::fields, rows};
    const View used{trace_.add_buffer(static_cast<std::size_t>(statistics.numel()) * sizeof(float)),
                    Layout::contiguous(statistics)};

    const Normalize<WeightPerColumn, float> kernel{.groups = {1, rows, norm.matrix[1]},
                                                   .out = trace_.address_of(result),
                                                   .used = {trace_.address_of(used), rows},
                                                   .in = trace_.address_of(norm.in),
                                                   .weight = trace_.address_of(weight),
                                                   .bias = trace_.address_of(bias),
                                                   .given = {},
                                                   .running = {},
                                                   .momentum = 0,
                                                   .eps = norm.eps,
                                                   .centers = norm.centers};
    return {norm.centers ? "layer_norm" : "rms_norm",
            Replayed{KernelCopy::of(kernel, {kernel.out, kernel.used.values, kernel.in,
                                             kernel.weight, kernel.bias}),
                     {norm.in, weight, bias},
                     {result, used}}};
  }

  Trace& trace_;
  Producers producers_;
};

}  // namespace devsel::detail::freezing
