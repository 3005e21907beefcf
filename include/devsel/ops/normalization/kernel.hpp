#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/backend/common/squares.hpp>
#include <devsel/ops/normalization/kernel/groups.hpp>

// Batch and layer normalisation differ only in which weight applies to each element of a group.
// Both sum in double, whatever the element type. Every operand is contiguous.

namespace devsel::detail {

/// Batch normalisation: a group is a channel, and has one weight.
struct WeightPerGroup {
  DEVSEL_HOST_DEVICE static std::int64_t weight_at(GroupPlace place) { return place.group; }

  /// `by_weight` regroups the tensor so that each weight has one group, for the weight's gradient.
  /// `original_group` maps a place in that layout back to the group that it was normalised in.
  static GroupLayout by_weight(GroupLayout groups) { return groups; }
  DEVSEL_HOST_DEVICE static std::int64_t original_group(GroupPlace place) { return place.group; }
};

/// Layer normalisation: a group is a row, and there is a weight for each column.
struct WeightPerColumn {
  DEVSEL_HOST_DEVICE static std::int64_t weight_at(GroupPlace place) { return place.inner; }

  static GroupLayout by_weight(GroupLayout groups) { return {groups.count, groups.inner, 1}; }
  DEVSEL_HOST_DEVICE static std::int64_t original_group(GroupPlace place) { return place.outer; }
};

/// Each group's mean and scale, such that (x - mean) * scale has mean 0 and variance 1.
template <class Double>
struct Standardization {
  Double* means;
  Double* scales;

  DEVSEL_HOST_DEVICE double operator()(double x, std::int64_t group) const {
    return (x - means[group]) * scales[group];
  }
};

/// A mean and a variance for each group, or two nulls.
template <class T>
struct GroupMoments {
  T* means = nullptr;
  T* variances = nullptr;
};

/// out = standardised input * weight + bias. No group may be empty.
template <class Weights, FloatingPoint T>
struct Normalize {
  GroupLayout groups;
  T* out;
  Standardization<double> used;
  const T* in;
  const T* weight;
  const T* bias;
  GroupMoments<const T> given;  ///< If not null, used instead of the input's statistics.
  GroupMoments<T> running;      ///< Running statistics, updated with `momentum`.
  double momentum;
  double eps;

  struct Summary {
    double mean;
    double variance;
    double scale;
  };

  DEVSEL_HOST_DEVICE bool needs_sums() const { return given.means == nullptr; }

  DEVSEL_HOST_DEVICE SumPair term(GroupPlace place) const {
    const double offset = in[place.index] - origin(place.group);
    return {offset, offset * offset};
  }

  DEVSEL_HOST_DEVICE Summary summarize(std::int64_t group, SumPair sums) const {
    if (!needs_sums()) return summary_of(given.means[group], given.variances[group]);

    const auto length = static_cast<double>(groups.length());
    const double offset = sums.first / length;
    const Summary summary =
        summary_of(origin(group) + offset, (sums.second / length) - (offset * offset));
    if constexpr (std::same_as<T, double>) {
      const bool underflows = summary.variance + eps < 0x1p-900;
      if (math::is_finite(offset) && (underflows || sums.second == math::infinity<double>)) {
        return scaled_summary(group, summary.mean);
      }
    }
    return summary;
  }

  DEVSEL_HOST_DEVICE void store(std::int64_t group, Summary summary) const {
    used.means[group] = summary.mean;
    used.scales[group] = summary.scale;
    if (running.means == nullptr) return;

    const auto length = static_cast<double>(groups.length());
    blend(running.means[group], summary.mean);
    blend(running.variances[group], summary.variance * length / (length - 1));
  }

  DEVSEL_HOST_DEVICE T element(GroupPlace place, Summary summary) const {
    // The mean is subtracted in two parts, so that a large mean loses no precision to rounding.
    const auto coarse = static_cast<T>(summary.mean);
    const auto fine = static_cast<T>(summary.mean - coarse);
    const T standard = (in[place.index] - coarse - fine) * static_cast<T>(summary.scale);

    const std::int64_t w = Weights::weight_at(place);
    return (standard * weight[w]) + bias[w];
  }

 private:
  /// The sums are of differences from the group's first element, which keeps the variance accurate
  /// when the mean is large.
  DEVSEL_HOST_DEVICE double origin(std::int64_t group) const { return in[group * groups.inner]; }

  DEVSEL_HOST_DEVICE Summary summary_of(double mean, double variance) const {
    return {mean, variance, 1 / math::sqrt(variance + eps)};
  }

  /// The slow way, for the rare group whose squares do not fit in a double.
  DEVSEL_HOST_DEVICE Summary scaled_summary(std::int64_t group, double mean) const {
    Squares<double> squares{};
    DEVSEL_KEEP_ROLLED
    for (std::int64_t i = 0; i < groups.length(); ++i) {
      squares = squares + Squares<double>::of(in[groups.member(group, i).index] - mean);
    }

    const double deviation = squares.root() / math::sqrt(static_cast<double>(groups.length()));
    const double divisor =
        (Squares<double>::of(deviation) + Squares<double>::of(math::sqrt(eps))).root();
    return {mean, deviation * deviation, 1 / divisor};
  }

  DEVSEL_HOST_DEVICE void blend(T& average, double latest) const {
    average = static_cast<T>(((1 - momentum) * average) + (momentum * latest));
  }
};

template <class Weights, FloatingPoint T>
struct NormalizeInputGradient {
  GroupLayout groups;
  T* out;
  const T* grad;
  const T* in;
  const T* weight;
  Standardization<const double> standardize;
  bool moments_were_measured;  ///< If they came from the input, the gradient flows through them.

  DEVSEL_HOST_DEVICE bool needs_sums() const { return moments_were_measured; }

  DEVSEL_HOST_DEVICE SumPair term(GroupPlace place) const {
    return {weighted(place), weighted(place) * standardize(in[place.index], place.group)};
  }

  DEVSEL_HOST_DEVICE SumPair summarize(std::int64_t /*group*/, SumPair sums) const {
    const auto length = static_cast<double>(groups.length());
    return {sums.first / length, sums.second / length};
  }

  DEVSEL_HOST_DEVICE void store(std::int64_t /*group*/, SumPair /*means*/) const {}

  DEVSEL_HOST_DEVICE T element(GroupPlace place, SumPair means) const {
    const double shared = means.first + (means.second * standardize(in[place.index], place.group));
    const double own = weighted(place) - math::select(moments_were_measured, shared, 0.0);
    return static_cast<T>(own * standardize.scales[place.group]);
  }

 private:
  DEVSEL_HOST_DEVICE double weighted(GroupPlace place) const {
    return double{grad[place.index]} * weight[Weights::weight_at(place)];
  }
};

template <class Weights, FloatingPoint T>
struct NormalizeWeightGradient {
  GroupLayout groups;  ///< From Weights::by_weight.
  T* out;
  const T* grad;
  const T* in;
  Standardization<const double> standardize;

  DEVSEL_HOST_DEVICE bool needs_sums() const { return true; }

  DEVSEL_HOST_DEVICE SumPair term(GroupPlace place) const {
    return {grad[place.index] * standardize(in[place.index], Weights::original_group(place)), 0};
  }

  DEVSEL_HOST_DEVICE T summarize(std::int64_t /*group*/, SumPair sums) const {
    return static_cast<T>(sums.first);
  }

  DEVSEL_HOST_DEVICE void store(std::int64_t group, T total) const { out[group] = total; }
};

using NormalizationKernels =
    Concat<FunctorOps<Normalize, WeightPerGroup, WeightPerColumn>,
           FunctorOps<NormalizeInputGradient, WeightPerGroup, WeightPerColumn>,
           FunctorOps<NormalizeWeightGradient, WeightPerGroup, WeightPerColumn>>;

}  // namespace devsel::detail
