#pragma once

#include <concepts>
#include <cstdint>
#include <limits>

#include <devsel/cluster/origin.hpp>
#include <devsel/cluster/points.hpp>
#include <devsel/cluster/scores.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/matmul/matmul.hpp>
#include <devsel/ops/reduction/extremes.hpp>
#include <devsel/runtime/precision.hpp>

namespace devsel::detail::cluster {

/// The Scores of some centres, on a device. The origin comes from the centres, so that `kmeans` and
/// `predict` do the same arithmetic.
template <class T>
class GpuScores {
 public:
  GpuScores(const Tensor<T>& centers, Device device)
      : features_{centers.size(1)},
        had_tf32_{allows_tf32()},
        origin_{choose_origin(centers, error())},
        scores_{centers, origin_},
        weights_{scores_.weights.to(device)},
        biases_{scores_.biases.to(device)} {
    if (origin_.defined()) origin_ = origin_.to(device);
  }

  struct Candidates {
    Labels best;        ///< The centre with each point's least score.
    Tensor<bool> mask;  ///< [points, centers]: those that might be the nearest.
  };

  /// `norms` has the points' squared lengths, or is undefined.
  Candidates candidates(const Tensor<T>& x, const Tensor<T>& norms = {}) const {
    const auto [points, squares] = from_origin(x, norms);
    const AutocastScope exempt{nullptr};
    const Tensor<T> scores = linear(points, weights_, biases_);
    const auto [least, best] = min(scores, 1);

    const Tensor<T> length = sqrt(squares);
    const Tensor<T> reach = minimum(length * 3 + 2 * scores_.shortest, scores_.longest);
    const Tensor<T> slack = reach * (reach + length * 2) * (2 * error());
    const Tensor<T> ceiling =
        where(length < scores_.limit, least + slack, std::numeric_limits<T>::infinity());
    return {best, !(scores > ceiling.unsqueeze(1))};  // A score of NaN rules nothing out.
  }

  struct Estimates {
    Tensor<T> distances;       ///< [centers, points].
    Tensor<bool> is_accurate;  ///< Whether all of a point's have a relative error below 2^-10.
  };

  Estimates distances(const Tensor<T>& x, const Tensor<T>& norms) const {
    const auto [points, squares] = from_origin(x, norms);
    const Tensor<T> sizes = biases_.unsqueeze(1) + squares;
    const AutocastScope exempt{nullptr};
    const Tensor<T> result = linear(weights_, points) + sizes;

    // The error is at most g (|c| + |x|)^2, and so at most 2 g sizes. Multiplying by 4 first makes
    // the threshold overflow whenever the result might have.
    return {result, all(result > sizes * 4 * (512 * error()), 0)};
  }

 private:
  struct Shifted {
    Tensor<T> points;
    Tensor<T> squares;
  };

  Shifted from_origin(const Tensor<T>& x, const Tensor<T>& norms) const {
    const Tensor<T> points = origin_.defined() ? x - origin_ : x;
    const Tensor<T> squares =
        norms.defined() && !origin_.defined() ? norms : sum(square(points), 1);
    return {points, squares + underflow_allowance<T>};
  }

  /// Tensor cores may truncate, both in their sums and in reducing operands to TF32's 10 bits. The
  /// setting is read before and after a product, since another thread may change it.
  T error() const {
    const bool is_tf32 = std::same_as<T, float> && (had_tf32_ || allows_tf32());
    return static_cast<T>(
        score_error(features_, std::numeric_limits<T>::epsilon(), is_tf32 ? 0x1p-9 : 0));
  }

  std::int64_t features_;
  bool had_tf32_;
  Tensor<T> origin_;
  Scores<T> scores_;
  Tensor<T> weights_;
  Tensor<T> biases_;
};

}  // namespace devsel::detail::cluster
