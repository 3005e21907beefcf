#pragma once

#include <cstdint>

#include <devsel/backend/cpu/loops/grid.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/comparison/finite.hpp>
#include <devsel/ops/distance/kernel.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/matmul/matmul.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

template <class T>
PointSets<T> read_points(Launch& launch, const Tensor<T>& a, const Tensor<T>& b) {
  return {launch.read(a), launch.read(b), a.size(1), b.size(1), a.size(2)};
}

template <class T>
Tensor<T> finite_or_zero(const Tensor<T>& x) {
  return where(isfinite(x), x, 0);
}

/// The gradient of the distances between contiguous points of shape [batch, count, features].
template <class T>
struct DistanceRule {
  const char* op;
  double p;
  Saved<T> a;
  Saved<T> b;
  Saved<T> distances;
  Tensor<T> center;        ///< Defined if a matrix product gave some of the distances.
  Tensor<bool> is_direct;  ///< Then, the pairs for which it did not.
  bool is_for_a;
  bool is_for_b;

  void operator()(const Handle* grads, Handle* results) const {
    const Tensor<T> grad{grads[0]};
    const Tensor<T> direct = center.defined() ? where(is_direct, grad, 0) : grad;
    const Tensor<T> rates = center.defined() ? where(is_direct, 0, grad / *distances) : Tensor<T>{};

    for (const bool swaps : {false, true}) {
      if (!(swaps ? is_for_b : is_for_a)) continue;
      const Tensor<T>& own = swaps ? *b : *a;
      const Tensor<T>& other = swaps ? *a : *b;

      Tensor<T> total = by_differences(direct, own, other, swaps);
      if (rates.defined()) total = total + by_product(rates, own, other, swaps);
      results[swaps ? 1 : 0] = handle_of(total);
    }
  }

 private:
  /// For each point, the sum of rate * (own - other) over its pairs.
  Tensor<T> by_product(const Tensor<T>& rates, const Tensor<T>& own, const Tensor<T>& other,
                       bool swaps) const {
    const Tensor<T> totals = sum(rates, swaps ? 1 : 2).unsqueeze(2);
    return (finite_or_zero(own - center) * totals) -
           matmul(swaps ? rates.transpose(1, 2) : rates, finite_or_zero(other - center));
  }

  Tensor<T> by_differences(const Tensor<T>& grad, const Tensor<T>& own, const Tensor<T>& other,
                           bool swaps) const {
    const Tensor<double> out = zeros<double>(own.shape(), own.device());
    if (p == 0 || out.numel() == 0) return out.to<T>();

    // A GPU needs more items than there are points, but each item looks at every pair of its point.
    const std::int64_t gpu_width = center.defined() ? 16 : 1;
    const std::int64_t width = own.is_cuda() ? gpu_width : own.size(2);
    const Grid grid{own.size(0) * own.size(1), divide_up(own.size(2), width),
                    other.size(1) * width};
    const Tensor<T> rows = (swaps ? grad.transpose(1, 2) : grad).contiguous();

    Launch launch{op, own.device()};
    launch.run(DistanceGradient<T>{{},
                                   grid,
                                   launch.write(out),
                                   launch.read(rows),
                                   launch.read(*distances),
                                   swaps,
                                   read_points(launch, own, other),
                                   p,
                                   width});
    return out.to<T>();
  }
};

}  // namespace devsel::detail
