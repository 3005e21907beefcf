#pragma once

// Draws whose distribution is given by a tensor. As in PyTorch, they have no gradient. On a GPU,
// bad values are reported when the host next reads a result.

#include <algorithm>
#include <cstdint>

#include <devsel/core/option_checks.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/require.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/random/dropout.hpp>
#include <devsel/ops/random/random.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/ops/scan/scan.hpp>
#include <devsel/ops/sort/search.hpp>
#include <devsel/ops/sort/sort.hpp>

namespace devsel {

/// 1 with each probability, and otherwise 0.
template <FloatingPoint T>
Tensor<T> bernoulli(const Tensor<T>& p) {
  detail::require_all((p >= 0) & (p <= 1), "bernoulli: each probability must be from 0 to 1");

  // A float has too few bits for a small probability.
  return (rand<double>(p.shape(), p.device()) < p.detach().template to<double>()).template to<T>();
}

template <FloatingPoint T = float>
Tensor<T> normal(double mean, double deviation, const Shape& shape,
                 Device device = get_default_device()) {
  detail::check_not_negative("normal", "the deviation", deviation);
  return (randn<T>(shape, device) * deviation) + mean;
}

/// The mean and the deviation are tensors that broadcast, or one of them is a scalar.
template <class Mean, class Deviation, FloatingPoint T = detail::ElementOf<Mean, Deviation>>
  requires detail::Operands<Mean, Deviation>
Tensor<T> normal(const Mean& mean, const Deviation& deviation) {
  if constexpr (detail::is_tensor<Deviation>) {
    detail::require_all(deviation >= 0, "normal: each deviation must be at least 0");
  } else {
    detail::check_not_negative("normal", "the deviation", deviation);
  }

  const NoGrad no_grad;
  return (randn_like(mean + deviation) * deviation) + mean;
}

/// Indices drawn from each row of weights, which need not add up to 1.
template <FloatingPoint T>
Tensor<std::int64_t> multinomial(const Tensor<T>& weights, std::int64_t num_samples,
                                 bool replacement = false) {
  if (weights.dim() != 1 && weights.dim() != 2) {
    detail::fail<ShapeError>(
        "multinomial: the weights must be a vector or a matrix, but have shape {}",
        weights.shape());
  }
  detail::check_at_least("multinomial", "num_samples", num_samples, 1);
  if (weights.size(-1) < (replacement ? 1 : num_samples)) {
    detail::fail<ShapeError>("multinomial: {} samples cannot be drawn from shape {}", num_samples,
                             weights.shape());
  }

  const Tensor<double> p = weights.detach().template to<double>();
  detail::require_all((p >= 0) & (p < detail::math::infinity<double>),
                      "multinomial: each weight must be finite, and at least 0");
  detail::require_all(sum(p > 0, -1) >= (replacement ? 1 : num_samples),
                      "multinomial: a row has too few weights above 0 for the samples");

  if (replacement && num_samples > 1) {
    // Weights of 0 are sorted to the end and cut off, so that no rounding of the sums can pick one.
    const auto [sorted, order] = sort(p / amax(p, -1, true), -1, /*descending=*/true);
    const Tensor<double> ends = cumsum(sorted, -1);
    const Tensor<double> points =
        rand<double>(p.shape().without(-1).with(p.dim() - 1, num_samples), p.device()) *
        ends.slice(-1, -1);
    return gather(order, -1,
                  minimum(searchsorted(ends, points, {.right = true}), sum(p > 0, -1, true) - 1));
  }

  // The greatest logarithms after Gumbel noise are a sample without replacement.
  const Tensor<double> noise = log(-log(maximum(rand_like(p), 0x1p-54)));
  return num_samples == 1 ? argmax(log(p) - noise, -1, true)
                          : topk(log(p) - noise, num_samples).indices;
}

namespace detail {

template <FloatingPoint T>
Tensor<T> channel_dropout(const char* op, const Tensor<T>& x, int axes, double p, bool training) {
  check_fraction(op, "p", p);
  if (x.dim() != axes + 1 && x.dim() != axes + 2) {
    fail<ShapeError>(
        "{}: expected channels of {} dimensions, with or without a batch, but got shape {}", op,
        axes, x.shape());
  }
  if (!training || p == 0) return x;

  Shape channels = x.shape();
  std::fill(channels.end() - axes, channels.end(), 1);
  return x * dropout(ones<T>(channels, x.device()), p);
}

}  // namespace detail

// Dropout of whole channels.

template <FloatingPoint T>
Tensor<T> dropout1d(const Tensor<T>& x, double p = 0.5, bool training = true) {
  return detail::channel_dropout("dropout1d", x, 1, p, training);
}

template <FloatingPoint T>
Tensor<T> dropout2d(const Tensor<T>& x, double p = 0.5, bool training = true) {
  return detail::channel_dropout("dropout2d", x, 2, p, training);
}

template <FloatingPoint T>
Tensor<T> dropout3d(const Tensor<T>& x, double p = 0.5, bool training = true) {
  return detail::channel_dropout("dropout3d", x, 3, p, training);
}

}  // namespace devsel
