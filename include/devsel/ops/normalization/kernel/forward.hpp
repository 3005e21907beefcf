#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/squares.hpp>
#include <devsel/ops/normalization/kernel/groups.hpp>
#include <devsel/ops/normalization/kernel/standardizer.hpp>

namespace devsel::detail {

/// A mean and a variance for each group, or two nulls.
template <class T>
struct GroupMoments {
  T* means = nullptr;
  T* variances = nullptr;
};

/// out = standardised input * weight + bias.
template <class Weights, FloatingPoint T>
struct Normalize {
  GroupLayout groups;
  T* out;
  Standardizers<T> used;
  const T* in;
  const T* weight;
  const T* bias;
  GroupMoments<const T> given;  ///< If not null, used instead of the input's statistics.
  GroupMoments<T> running;      ///< Running statistics, updated with `momentum`.
  double momentum;
  double eps;
  bool centers;  ///< If false, the mean is taken to be 0, as in RMS normalisation.

  struct Summary {
    double mean;
    double variance;
    double scale;
  };

  DEVSEL_HOST_DEVICE bool needs_sums() const { return given.means == nullptr; }

  /// The sums are of differences from the group's first element, which keeps the variance accurate
  /// when the mean is large.
  DEVSEL_HOST_DEVICE double origin(std::int64_t group) const {
    return is_centered() ? in[groups.at(0, group).index] : 0;
  }

  DEVSEL_HOST_DEVICE SumPair term(GroupPlace place) const {
    const double offset = in[place.index] - origin(place.group);
    return {offset, offset * offset};
  }

  /// From the sums of the differences from `start`, and of their squares.
  DEVSEL_HOST_DEVICE Summary summary_about(double start, SumPair sums) const {
    const auto length = static_cast<double>(groups.length());
    const double offset = is_centered() ? sums.first / length : 0;
    return summary_of(start + offset, (sums.second / length) - (offset * offset));
  }

  DEVSEL_HOST_DEVICE Summary summarize(std::int64_t group, SumPair sums) const {
    if (!needs_sums()) return summary_of(given.means[group], given.variances[group]);

    const Summary summary = summary_about(origin(group), sums);
    if constexpr (std::same_as<T, double>) {
      const bool underflows = summary.variance + eps < 0x1p-900;
      if (math::is_finite(summary.mean) && (underflows || sums.second == math::infinity<double>)) {
        return scaled_summary(group, summary.mean);
      }
    }
    return summary;
  }

  DEVSEL_HOST_DEVICE void store(std::int64_t group, Summary summary) const {
    used.set(group, Standardizer<T>::of(summary.mean, summary.scale));
    if (running.means == nullptr) return;

    const auto length = static_cast<double>(groups.length());
    blend(running.means[group], summary.mean);
    blend(running.variances[group], summary.variance * length / (length - 1));
  }

  DEVSEL_HOST_DEVICE T element_with(GroupPlace place, Summary /*summary*/,
                                    Standardizer<T> standardize) const {
    const std::int64_t w = Weights::weight_at(place);
    return (standardize(in[place.index]) * weight[w]) + bias[w];
  }

  DEVSEL_HOST_DEVICE T element(GroupPlace place, Summary summary) const {
    return element_with(place, summary, Standardizer<T>::of(summary.mean, summary.scale));
  }

 private:
  /// A constant for channels, whose loops across columns would not vectorise otherwise.
  DEVSEL_HOST_DEVICE bool is_centered() const {
    return std::same_as<Weights, WeightPerChannel> || centers;
  }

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

}  // namespace devsel::detail
