#pragma once

#include <cstdint>

#include <devsel/core/config.hpp>

// The interface that normalisation kernels share. A group is a set of elements that are normalised
// together, and for each group a kernel's steps are:
//
//   term(place)             what an element adds to the group's two sums, if `needs_sums()`
//   summarize(group, sums)  what the later steps need; several threads may each work it out
//   store(group, summary)   called once
//   element_with(place, summary, standardize)   what `out` holds at each place

namespace devsel::detail {

template <class Real>
struct Sums {
  Real first;
  Real second;

  template <class Other>
  DEVSEL_HOST_DEVICE Sums operator+(Sums<Other> other) const {
    return {first + other.first, second + other.second};
  }

  DEVSEL_HOST_DEVICE Sums operator*(Real factor) const { return {first * factor, second * factor}; }
};

using SumPair = Sums<double>;

struct GroupPlace {
  std::int64_t group;
  std::int64_t channel;
  std::int64_t inner;
  std::int64_t index;  ///< From the start of the tensor.

  /// A place further along the same run.
  DEVSEL_HOST_DEVICE GroupPlace operator+(std::int64_t i) const {
    return {group, channel, inner + i, index + i};
  }
};

/// A contiguous tensor divided into `count` groups, each of `outer` runs of `inner` elements.
struct GroupLayout {
  std::int64_t outer;
  std::int64_t count;
  std::int64_t inner;

  /// If true, the tensor is [count, outer, inner], and each run is a channel of its own. Otherwise
  /// it is [outer, count, inner], and each group is a channel.
  bool has_adjacent_runs = false;

  /// The number of elements in a group.
  DEVSEL_HOST_DEVICE std::int64_t length() const { return outer * inner; }

  /// Whether the groups are the columns of a matrix.
  bool is_columns() const { return inner == 1 && !has_adjacent_runs; }

  /// The first place of one of a group's runs.
  DEVSEL_HOST_DEVICE GroupPlace at(std::int64_t run, std::int64_t group) const {
    if (!has_adjacent_runs) return {group, group, 0, ((run * count) + group) * inner};
    const std::int64_t channel = (group * outer) + run;
    return {group, channel, 0, channel * inner};
  }

  DEVSEL_HOST_DEVICE GroupPlace member(std::int64_t group, std::int64_t i) const {
    return at(i / inner, group) + (i % inner);
  }
};

/// Batch, group and instance normalisation.
struct WeightPerChannel {
  DEVSEL_HOST_DEVICE static std::int64_t weight_at(GroupPlace place) { return place.channel; }
};

/// Layer and RMS normalisation, where a group is a row.
struct WeightPerColumn {
  DEVSEL_HOST_DEVICE static std::int64_t weight_at(GroupPlace place) { return place.inner; }
};

}  // namespace devsel::detail
