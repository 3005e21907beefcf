#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>

#include <devsel/core/option_checks.hpp>
#include <devsel/nn/module/module.hpp>
#include <devsel/nn/module/repr.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/normalization/normalization.hpp>

namespace devsel::nn {

struct LayerNormOptions {
  double eps = 1e-5;
  bool elementwise_affine = true;
  bool bias = true;
};

/// Standardises each input over its last dimensions.
template <FloatingPoint T = float>
struct LayerNorm : Module<LayerNorm<T>> {
  Shape normalized_shape;
  double eps;
  Tensor<T> weight;  ///< Of normalized_shape, or undefined.
  Tensor<T> bias;    ///< Likewise.

  explicit LayerNorm(std::integral auto features, const LayerNormOptions& options = {})
      : LayerNorm{Shape{features}, options} {}

  explicit LayerNorm(const Shape& shape, const LayerNormOptions& options = {})
      : normalized_shape{shape}, eps{options.eps} {
    detail::check_finite_not_negative("LayerNorm", "eps", eps);
    detail::check_shape("LayerNorm", shape, dtype_of<T>);
    if (!options.elementwise_affine) return;

    weight = ones<T>(shape).requires_grad_();
    if (options.bias) bias = zeros<T>(shape).requires_grad_();
  }

  Tensor<T> forward(const Tensor<T>& x) const {
    return layer_norm(x, normalized_shape, weight, bias, eps);
  }

  void members(Members& members) override {
    members.parameter("weight", weight);
    members.parameter("bias", bias);
  }

  std::string extra_repr() const override {
    return fmt::format("{}, eps={}, elementwise_affine={}, bias={}",
                       detail::python_tuple(normalized_shape), detail::python_float(eps),
                       detail::python_bool(weight.defined()), detail::python_bool(bias.defined()));
  }
};

struct RMSNormOptions {
  std::optional<double> eps = std::nullopt;  ///< By default, the element type's machine epsilon.
  bool elementwise_affine = true;
};

/// Divides each input by its root mean square over its last dimensions.
template <FloatingPoint T = float>
struct RMSNorm : Module<RMSNorm<T>> {
  Shape normalized_shape;
  std::optional<double> eps;
  Tensor<T> weight;  ///< Of normalized_shape, or undefined.

  explicit RMSNorm(std::integral auto features, const RMSNormOptions& options = {})
      : RMSNorm{Shape{features}, options} {}

  explicit RMSNorm(const Shape& shape, const RMSNormOptions& options = {})
      : normalized_shape{shape}, eps{options.eps} {
    detail::check_finite_not_negative("RMSNorm", "eps", eps.value_or(0));
    detail::check_shape("RMSNorm", shape, dtype_of<T>);
    if (options.elementwise_affine) weight = ones<T>(shape).requires_grad_();
  }

  Tensor<T> forward(const Tensor<T>& x) const { return rms_norm(x, normalized_shape, weight, eps); }

  void members(Members& members) override { members.parameter("weight", weight); }

  std::string extra_repr() const override {
    return fmt::format("{}, eps={}, elementwise_affine={}", detail::python_tuple(normalized_shape),
                       eps ? detail::python_float(*eps) : "None",
                       detail::python_bool(weight.defined()));
  }
};

}  // namespace devsel::nn
