#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/cluster/points.hpp>
#include <devsel/ops/arithmetic/in_place.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/matmul/matmul.hpp>
#include <devsel/ops/reduction/extremes.hpp>

namespace devsel::detail::cluster {

/// Points on a GPU. Every pass uses ordinary ops, so cuBLAS does the arithmetic, and the CUDA
/// backend that every program compiles needs no k-means kernel. Passes work on slices of at most
/// `budget` elements, except `all_distances`, which is called with only a few centres.
template <class T>
class GpuPoints final : public Points<T> {
 public:
  GpuPoints(const Tensor<T>& x, const Tensor<T>& origin, std::int64_t budget = 1 << 23)
      : device_{x.device()},
        budget_{budget},
        x_{x - origin.to(device_)},
        norms_{empty<T>({x.size(0)}, device_)} {
    for_each_slice(1, [&](auto of) { of(norms_).copy_(sum(square(of(x_)), 1)); });
  }

  double sum_of_squares() const override { return total_of(norms_); }

  Labels nearest(const Tensor<T>& centers) const override {
    const Scores<T> scores{centers.to(device_)};
    Labels labels = empty<std::int64_t>({x_.size(0)}, device_);
    for_each_slice(centers.size(0), [&](auto of) {
      of(labels).copy_(argmin(linear(of(x_), scores.weights, scores.biases), 1));
    });
    return labels;
  }

  ClusterTotals tally(const Tensor<T>& centers) override {
    const Labels labels = nearest(centers);

    // Sum in double, so that the order of the atomic additions does not affect a float centre.
    Tensor<double> sums = zeros<double>(centers.shape(), device_);
    for_each_slice(
        1, [&](auto of) { sums = index_add(sums, 0, of(labels), of(x_).template to<double>()); });
    const Labels counts = index_add(zeros<std::int64_t>({centers.size(0)}, device_), 0, labels,
                                    ones<std::int64_t>({1}, device_).expand(labels.shape()));

    const bool has_changed = !labels_.defined() || !equal(labels, labels_);
    labels_ = labels;
    return {sums.cpu(), counts.cpu(), has_changed};
  }

  Tensor<T> distances(const Tensor<T>& centers, const Labels& labels) const override {
    const Tensor<T> there = centers.to(device_);
    Tensor<T> result = empty<T>({x_.size(0)}, device_);
    for_each_slice(1, [&](auto of) {
      of(result).copy_(sum(square(of(x_) - index_select(there, 0, of(labels))), 1));
    });
    return result;
  }

  Tensor<T> all_distances(const Tensor<T>& centers) const override {
    const Scores<T> scores{centers.to(device_)};
    const Tensor<T> result = linear(scores.weights, x_) + scores.biases.unsqueeze(1) + norms_;
    return clamp(result, T{});  // Rounding may have made some negative.
  }

 private:
  /// Calls `body(of)` for each slice of the points. `of(tensor)` returns that slice of any tensor
  /// that has a row for each point. `columns` is the width of the body's temporaries, if they are
  /// wider than the points.
  template <class Body>
  void for_each_slice(std::int64_t columns, const Body& body) const {
    const std::int64_t rows = std::max<std::int64_t>(budget_ / std::max(columns, x_.size(1)), 1);
    for (std::int64_t first = 0; first < x_.size(0); first += rows) {
      body([=](const auto& tensor) { return tensor.slice(0, first, first + rows); });
    }
  }

  Device device_;
  std::int64_t budget_;
  Tensor<T> x_;
  Tensor<T> norms_;
  Labels labels_;  ///< The labels from the last call to `tally`.
};

}  // namespace devsel::detail::cluster
