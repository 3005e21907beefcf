#pragma once

#include <cstdint>
#include <optional>

#include <devsel/tensor/tensor.hpp>

namespace devsel {

/// Standardises each channel of `x`, [N, C, ...], then scales and shifts it. In training it uses
/// the batch's own statistics, and updates `running_mean` and `running_var` in place if defined.
template <class T, class Mean = T, class Var = T, class Weight = T, class Bias = T>
  requires detail::SameType<T, Mean, Var, Weight, Bias> && FloatingPoint<T>
Tensor<T> batch_norm(const Tensor<T>& x, const Tensor<Mean>& running_mean,
                     const Tensor<Var>& running_var, const Tensor<Weight>& weight = {},
                     const Tensor<Bias>& bias = {}, bool training = false, double momentum = 0.1,
                     double eps = 1e-5);

/// Standardises each channel of each sample of `x`, [N, C, ...], then scales and shifts it. It
/// updates the running statistics in place if they are defined, or uses them if not
/// `use_input_stats`.
template <class T, class Mean = T, class Var = T, class Weight = T, class Bias = T>
  requires detail::SameType<T, Mean, Var, Weight, Bias> && FloatingPoint<T>
Tensor<T> instance_norm(const Tensor<T>& x, const Tensor<Mean>& running_mean = {},
                        const Tensor<Var>& running_var = {}, const Tensor<Weight>& weight = {},
                        const Tensor<Bias>& bias = {}, bool use_input_stats = true,
                        double momentum = 0.1, double eps = 1e-5);

/// Standardises each group of adjacent channels of each sample of `x`, [N, C, ...], then scales and
/// shifts each channel.
template <class T, class Weight = T, class Bias = T>
  requires detail::SameType<T, Weight, Bias> && FloatingPoint<T>
Tensor<T> group_norm(const Tensor<T>& x, std::int64_t num_groups, const Tensor<Weight>& weight = {},
                     const Tensor<Bias>& bias = {}, double eps = 1e-5);

/// Standardises `x` over its last dimensions, which must be `normalized_shape`, then scales and
/// shifts each element.
template <class T, class Weight = T, class Bias = T>
  requires detail::SameType<T, Weight, Bias> && FloatingPoint<T>
Tensor<T> layer_norm(const Tensor<T>& x, const Shape& normalized_shape,
                     const Tensor<Weight>& weight = {}, const Tensor<Bias>& bias = {},
                     double eps = 1e-5);

/// Divides `x` by its root mean square over its last dimensions, which must be `normalized_shape`,
/// then scales each element. By default `eps` is the machine epsilon of compute_t<T>.
template <class T, class Weight = T>
  requires detail::SameType<T, Weight> && FloatingPoint<T>
Tensor<T> rms_norm(const Tensor<T>& x, const Shape& normalized_shape,
                   const Tensor<Weight>& weight = {}, std::optional<double> eps = std::nullopt);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/normalization/normalization-inl.hpp>
#endif
