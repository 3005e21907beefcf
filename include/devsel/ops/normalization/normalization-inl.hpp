#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include <devsel/core/instantiate.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/normalization/checks.hpp>
#include <devsel/ops/normalization/normalization.hpp>
#include <devsel/ops/normalization/normalize.hpp>
#include <devsel/ops/reduction/reduction.hpp>

namespace devsel {
namespace detail {

/// The number of elements in one channel of one sample.
template <class T>
std::int64_t spatial_size(const Tensor<T>& x) {
  return x.shape().product(2, x.dim());
}

/// Each channel is a group, across the whole batch.
template <class T>
Tensor<T> normalize_batch(const char* op, const Tensor<T>& x, const Tensor<T>& weight,
                          const Tensor<T>& bias, double eps, const RunningMoments<T>& running) {
  const NormalizationPlan plan{op, {x.size(0), x.size(1), spatial_size(x)}, {x.size(1)}, eps};
  return Normalization<WeightPerChannel, T>::run(plan, x, weight, bias, running);
}

/// A group is `channels` adjacent channels of one sample.
template <class T>
Tensor<T> normalize_samples(const char* op, const Tensor<T>& x, std::int64_t channels,
                            const Tensor<T>& weight, const Tensor<T>& bias, double eps,
                            const RunningMoments<T>& running = {}) {
  const Shape planes{x.size(0), x.size(1)};
  const GroupLayout groups{channels, planes.numel() / channels, spatial_size(x),
                           /*has_adjacent_runs=*/true};
  return Normalization<WeightPerChannel, T>::run({op, groups, planes, eps}, x, weight, bias,
                                                 running);
}

/// computed_wide, for an op that may update its running statistics.
template <HalfPrecision T, class FloatOp, class... Others>
Tensor<T> normalized_wide(FloatOp float_op, const Tensor<T>& x, const Tensor<T>& running_mean,
                          const Tensor<T>& running_var, const Others&... others) {
  const auto widen = [](const Tensor<T>& moments) {
    return moments.defined() ? moments.template to<float>() : Tensor<float>{};
  };
  const Tensor<float> means = widen(running_mean);
  const Tensor<float> variances = widen(running_var);
  Tensor<T> out = computed_wide<T>(float_op, x, means, variances, others...);

  if (means.defined() && handle_of(means)->storage->version() != 0) {
    running_mean.copy_(means.to<T>());
    running_var.copy_(variances.to<T>());
  }
  return out;
}

template <class T>
Tensor<T> normalize_rows(const char* op, const Tensor<T>& x, const Shape& normalized_shape,
                         const Tensor<T>& weight, const Tensor<T>& bias, double eps, bool centers) {
  if constexpr (HalfPrecision<T>) {
    return computed_wide<T>(normalize_rows<float>, op, x, normalized_shape, weight, bias, eps,
                            centers);
  } else {
    check_row_operands(op, x, normalized_shape, weight, bias, eps);
    const std::int64_t count = x.shape().product(0, x.dim() - normalized_shape.dim());
    const GroupLayout rows{1, count, normalized_shape.numel()};
    return Normalization<WeightPerColumn, T>::run({op, rows, normalized_shape, eps, centers}, x,
                                                  weight, bias);
  }
}

}  // namespace detail

template <class T, class Mean, class Var, class Weight, class Bias>
  requires detail::SameType<T, Mean, Var, Weight, Bias> && FloatingPoint<T>
Tensor<T> batch_norm(const Tensor<T>& x, const Tensor<Mean>& running_mean,
                     const Tensor<Var>& running_var, const Tensor<Weight>& weight,
                     const Tensor<Bias>& bias, bool training, double momentum, double eps) {
  if constexpr (HalfPrecision<T>) {
    return detail::normalized_wide(batch_norm<float>, x, running_mean, running_var, weight, bias,
                                   training, momentum, eps);
  } else {
    constexpr const char* op = "batch_norm";
    detail::check_fraction(op, "momentum", momentum);
    detail::check_channel_operands(op, x, weight, bias, eps);
    if (training && x.size(0) * detail::spatial_size(x) == 1) {
      detail::fail<ShapeError>(
          "{}: training needs more than one value for each channel, but the input has shape {}", op,
          x.shape());
    }
    detail::check_running_moments(op, x, running_mean, running_var, "training", training);

    const bool updates =
        training && running_mean.defined() && !detail::RuleInterceptor::in_replay();
    if (training && !updates) return detail::normalize_batch(op, x, weight, bias, eps, {});

    const detail::RunningMoments<T> running{detail::as_contiguous(op, running_mean),
                                            detail::as_contiguous(op, running_var), training,
                                            momentum};
    Tensor<T> out = detail::normalize_batch(op, x, weight, bias, eps, running);
    if (updates) {
      // This copies nothing if they were contiguous, but it always bumps their version counters.
      running_mean.copy_(running.means);
      running_var.copy_(running.variances);
    }
    return out;
  }
}

template <class T, class Mean, class Var, class Weight, class Bias>
  requires detail::SameType<T, Mean, Var, Weight, Bias> && FloatingPoint<T>
Tensor<T> instance_norm(const Tensor<T>& x, const Tensor<Mean>& running_mean,
                        const Tensor<Var>& running_var, const Tensor<Weight>& weight,
                        const Tensor<Bias>& bias, bool use_input_stats, double momentum,
                        double eps) {
  if constexpr (HalfPrecision<T>) {
    return detail::normalized_wide(instance_norm<float>, x, running_mean, running_var, weight, bias,
                                   use_input_stats, momentum, eps);
  } else {
    constexpr const char* op = "instance_norm";
    detail::check_fraction(op, "momentum", momentum);
    detail::check_channel_operands(op, x, weight, bias, eps);
    detail::check_running_moments(op, x, running_mean, running_var, "use_input_stats",
                                  use_input_stats);

    if (!use_input_stats) {
      return detail::normalize_batch(
          op, x, weight, bias, eps,
          {detail::as_contiguous(op, running_mean), detail::as_contiguous(op, running_var),
           /*is_training=*/false});
    }
    if (detail::spatial_size(x) == 1) {
      detail::fail<ShapeError>(
          "{}: each channel of a sample needs more than one value, but the input has shape {}", op,
          x.shape());
    }
    if (!running_mean.defined() || x.numel() == 0 || detail::RuleInterceptor::in_replay()) {
      return detail::normalize_samples(op, x, 1, weight, bias, eps);
    }

    // Each sample updates a copy of its own, and the copies are then averaged.
    const Shape planes{x.size(0), x.size(1)};
    const detail::RunningMoments<T> copies{running_mean.detach().expand(planes).clone(),
                                           running_var.detach().expand(planes).clone(), true,
                                           momentum};
    Tensor<T> out = detail::normalize_samples(op, x, 1, weight, bias, eps, copies);
    running_mean.copy_(mean(copies.means, 0));
    running_var.copy_(mean(copies.variances, 0));
    return out;
  }
}

template <class T, class Weight, class Bias>
  requires detail::SameType<T, Weight, Bias> && FloatingPoint<T>
Tensor<T> group_norm(const Tensor<T>& x, std::int64_t num_groups, const Tensor<Weight>& weight,
                     const Tensor<Bias>& bias, double eps) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(group_norm<float>, x, num_groups, weight, bias, eps);
  } else {
    constexpr const char* op = "group_norm";
    detail::check_at_least(op, "num_groups", num_groups, 1);
    detail::check_channel_operands(op, x, weight, bias, eps);
    if (x.size(1) % num_groups != 0) {
      detail::fail<ShapeError>(
          "{}: the {} channels of an input of shape {} cannot be divided into {} groups", op,
          x.size(1), x.shape(), num_groups);
    }
    const std::int64_t channels = detail::larger(x.size(1) / num_groups, 1);
    return detail::normalize_samples(op, x, channels, weight, bias, eps);
  }
}

template <class T, class Weight, class Bias>
  requires detail::SameType<T, Weight, Bias> && FloatingPoint<T>
Tensor<T> layer_norm(const Tensor<T>& x, const Shape& normalized_shape,
                     const Tensor<Weight>& weight, const Tensor<Bias>& bias, double eps) {
  return detail::normalize_rows("layer_norm", x, normalized_shape, weight, bias, eps,
                                /*centers=*/true);
}

template <class T, class Weight>
  requires detail::SameType<T, Weight> && FloatingPoint<T>
Tensor<T> rms_norm(const Tensor<T>& x, const Shape& normalized_shape, const Tensor<Weight>& weight,
                   std::optional<double> eps) {
  return detail::normalize_rows("rms_norm", x, normalized_shape, weight, {},
                                eps.value_or(std::numeric_limits<compute_t<T>>::epsilon()),
                                /*centers=*/false);
}

DEVSEL_INSTANTIATE_FOR_FLOATS(batch_norm);
DEVSEL_INSTANTIATE_FOR_FLOATS(instance_norm);
DEVSEL_INSTANTIATE_FOR_FLOATS(group_norm);
DEVSEL_INSTANTIATE_FOR_FLOATS(layer_norm);
DEVSEL_INSTANTIATE_FOR_FLOATS(rms_norm);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/normalization/cuda.cuh>
#endif
