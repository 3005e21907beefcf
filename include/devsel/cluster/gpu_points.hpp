#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <devsel/cluster/gpu_nearest.hpp>
#include <devsel/cluster/gpu_scores.hpp>
#include <devsel/cluster/gpu_slices.hpp>
#include <devsel/cluster/points.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/indexing/indexing.hpp>

namespace devsel::detail::cluster {

/// Points on a GPU. Every pass uses ordinary ops, so cuBLAS does the arithmetic, and the CUDA
/// backend that every program compiles needs no k-means kernel. Passes work on slices of at most
/// `budget` elements.
template <class T>
class GpuPoints final : public Points<T> {
 public:
  explicit GpuPoints(const Tensor<T>& x, std::int64_t budget = 1 << 23)
      : device_{x.device()},
        budget_{budget},
        x_{x.contiguous()},
        norms_{empty<T>({x.size(0)}, device_)} {
    for_each_slice(1, [&](auto of) { of(norms_).copy_(sum(square(of(x_)), 1)); });
  }

  double sum_of_squares() const override { return total_of(norms_); }
  Tensor<T> origin() const override { return zeros<T>({x_.size(1)}, Device{}); }

  Labels nearest(const Tensor<T>& centers) const override {
    GpuNearest<T> find{centers, device_, budget_};
    Labels labels = empty<std::int64_t>({x_.size(0)}, device_);
    for_each_slice(centers.size(0), [&](auto of) { of(labels).copy_(find(of(x_), of(norms_))); });
    return labels;
  }

  ClusterTotals tally(const Tensor<T>& centers) override {
    clusters_ = centers.size(0);
    return retally(nearest(centers));
  }

  ClusterTotals retally(const Labels& labels) override {
    const Labels counts = index_add(zeros<std::int64_t>({clusters_}, device_), 0, labels,
                                    ones<std::int64_t>({1}, device_).expand(labels.shape()));
    const auto add_up = [&](const auto& rows) {
      Tensor<double> sums = zeros<double>({clusters_, x_.size(1)}, device_);
      for_each_slice(1, [&](auto of) { sums = index_add(sums, 0, of(labels), rows(of)); });
      return sums;
    };

    // A sum of floats in double has digits to spare, even for the order of the atomic additions.
    // Doubles are added again, from the means that the first sums give.
    Tensor<double> sums = add_up([&](auto of) { return of(x_).template to<double>(); });
    Tensor<double> anchors = zeros<double>(sums.shape(), Device{});
    if constexpr (std::same_as<T, double>) {
      anchors = sums / clamp(counts, 1).unsqueeze(1).template to<double>();
      sums = add_up([&](auto of) { return of(x_) - index_select(anchors, 0, of(labels)); });
    }

    const bool has_changed = !labels_.defined() || !equal(labels, labels_);
    labels_ = labels;
    return {anchors.cpu(), sums.cpu(), counts.cpu(), has_changed};
  }

  Tensor<T> distances(const Tensor<T>& centers, const Labels& labels, int exponent) const override {
    const Tensor<T> there = centers.to(device_);
    Tensor<T> result = empty<T>({x_.size(0)}, device_);
    for_each_slice(1, [&](auto of) {
      of(result).copy_(row_distances(of(x_), index_select(there, 0, of(labels)), exponent));
    });
    return result;
  }

  Tensor<T> all_distances(const Tensor<T>& centers, int exponent) const override {
    const Tensor<T> there = centers.to(device_);
    const auto by_differences = [&](const Tensor<T>& x) {
      Tensor<T> found = empty<T>({there.size(0), x.size(0)}, device_);
      for (std::int64_t c = 0; c < there.size(0); ++c) {
        found[c].copy_(row_distances(x, there[c], exponent));
      }
      return found;
    };

    const GpuScores<T> scores{centers, device_};
    const auto by_scores = [&](const Tensor<T>& x, const Tensor<T>& norms) {
      const auto [estimates, is_accurate] = scores.distances(x, norms);
      const Labels rows = positions_of(!is_accurate);
      if (rows.numel() == 0) return estimates;
      return index_add(where(is_accurate, estimates, 0), 1, rows,
                       by_differences(index_select(x, 0, rows)));
    };

    // A product saves nothing for one centre.
    const bool is_direct = exponent != 0 || centers.size(0) == 1;
    Tensor<T> result = empty<T>({centers.size(0), x_.size(0)}, device_);
    for_each_slice(centers.size(0), [&](auto of) {
      of(result.t()).t().copy_(is_direct ? by_differences(of(x_)) : by_scores(of(x_), of(norms_)));
    });
    return result;
  }

 private:
  /// `columns` is the width of the body's temporaries, if they are wider than the points.
  template <class Body>
  void for_each_slice(std::int64_t columns, const Body& body) const {
    cluster::for_each_slice(x_.size(0), std::max(columns, x_.size(1)), budget_, body);
  }

  Device device_;
  std::int64_t budget_;
  Tensor<T> x_;
  Tensor<T> norms_;
  std::int64_t clusters_ = 0;  ///< This and the labels are from the last tally.
  Labels labels_;
};

}  // namespace devsel::detail::cluster
