#pragma once

// Nearest centres on a GPU. Each stage takes all the points that the one before left in doubt, and
// the host reads only how many they are.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>

#include <devsel/cluster/gpu_scores.hpp>
#include <devsel/cluster/gpu_slices.hpp>
#include <devsel/cluster/kernel.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/sort/sort.hpp>

namespace devsel::detail::cluster {

/// Whether points of type T are nearer to `b` than to `a`, by the method of kernel.hpp.
template <class T>
Tensor<bool> is_nearer(const Tensor<double>& x, const Tensor<double>& b, const Tensor<double>& a) {
  const auto rescaled = [](const Tensor<double>& factor) {
    if constexpr (!needs_rescaling<T>) return factor;
    const Tensor<double> largest = amax(abs(factor), -1, true);
    const Tensor<double> up = where(largest < 1 / safe_factor, rescaling, ones_like(largest));
    return factor * where(largest > safe_factor, 1 / rescaling, up);
  };
  return sum(rescaled(b - a) * rescaled((x - a) + (x - b)), -1) > 0;
}

/// The nearest of each point's `entrants`, which are ascending indices of centres. They meet in
/// pairs, so the number of rounds is only the logarithm of theirs.
template <class T>
Labels knock_out(const Tensor<double>& x, const Tensor<double>& centers, Labels entrants) {
  const auto rows_of = [&](const Labels& labels) {
    return index_select(centers, 0, labels.flatten()).view({x.size(0), -1, x.size(1)});
  };
  while (entrants.size(1) > 1) {
    const std::int64_t paired = entrants.size(1) / 2 * 2;
    const Labels a = entrants.slice(1, 0, paired, 2);
    const Labels b = entrants.slice(1, 1, paired, 2);
    const Labels winners = where(is_nearer<T>(x.unsqueeze(1), rows_of(b), rows_of(a)), b, a);
    entrants = cat({winners, entrants.slice(1, paired, entrants.size(1))}, 1);
  }
  return entrants.select(1, 0);
}

/// Labels slices of points by their scores, then by scores in double, and last by differences.
template <class T>
class GpuNearest {
 public:
  GpuNearest(const Tensor<T>& centers, Device device, std::int64_t budget)
      : centers_{centers}, device_{device}, budget_{budget / 8}, scores_{centers, device} {}

  Labels operator()(const Tensor<T>& x, const Tensor<T>& norms) {
    const auto screened = scores_.candidates(x, norms);
    const std::int64_t columns = std::max(centers_.size(0), centers_.size(1));
    return settle(screened.best, screened.mask, columns, [&](const Labels& rows) {
      const Tensor<double> wide = index_select(x, 0, rows).template to<double>();
      if constexpr (std::same_as<T, double>) {
        return by_differences(wide, index_select(screened.mask, 0, rows));
      } else {
        return by_wide_scores(wide);
      }
    });
  }

 private:
  /// Replaces each label that has a rival in the mask with the one that `relabel(rows)` finds.
  template <class Relabel>
  Labels settle(const Labels& best, const Tensor<bool>& mask, std::int64_t columns,
                const Relabel& relabel) const {
    const Labels rows = positions_of(sum(mask, 1) > 1);
    if (rows.numel() == 0) return best;

    const Labels found = empty_like(rows);
    for_each_slice(rows.numel(), columns, budget_,
                   [&](auto of) { of(found).copy_(relabel(of(rows))); });
    return index_add(best, 0, rows, found - index_select(best, 0, rows));
  }

  Labels by_wide_scores(const Tensor<double>& x) {
    if (!wide_scores_) wide_scores_.emplace(centers_.template to<double>(), device_);
    const auto screened = wide_scores_->candidates(x);
    return settle(screened.best, screened.mask, 1, [&](const Labels& rows) {
      return by_differences(index_select(x, 0, rows), index_select(screened.mask, 0, rows));
    });
  }

  Labels by_differences(const Tensor<double>& x, const Tensor<bool>& mask) {
    if (!wide_centers_.defined()) wide_centers_ = centers_.template to<double>().to(device_);

    // A point with fewer candidates than the most also gets some other centres, which lose.
    const Labels entrants = topk(mask, amax(sum(mask, 1)).item(), 1).indices;
    Labels found = empty<std::int64_t>({x.size(0)}, device_);
    for_each_slice(x.size(0), entrants.size(1) * x.size(1), budget_, [&](auto of) {
      of(found).copy_(knock_out<T>(of(x), wide_centers_, of(entrants)));
    });
    return found;
  }

  Tensor<T> centers_;
  Device device_;
  std::int64_t budget_;  ///< The later stages have more and wider temporaries, so smaller slices.
  GpuScores<T> scores_;
  std::optional<GpuScores<double>> wide_scores_;  ///< These two are made when first needed.
  Tensor<double> wide_centers_;
};

}  // namespace devsel::detail::cluster
