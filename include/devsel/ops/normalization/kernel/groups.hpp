#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/core/config.hpp>

// The interface that normalisation kernels share. A group is a set of elements that are normalised
// together, and for each group a kernel's steps are:
//
//   term(place)             what an element adds to the group's two sums, if `needs_sums()`
//   summarize(group, sums)  what the later steps need; several threads may each work it out
//   store(group, summary)   called once
//   element(place, summary) what `out` holds at each place, if the kernel has it

namespace devsel::detail {

struct SumPair {
  double first;
  double second;

  DEVSEL_HOST_DEVICE SumPair operator+(SumPair other) const {
    return {first + other.first, second + other.second};
  }
};

struct GroupPlace {
  std::int64_t outer;
  std::int64_t group;
  std::int64_t inner;
  std::int64_t index;  ///< From the start of the tensor.
};

/// A contiguous tensor seen as [outer, count, inner], with a group for each index in the middle.
struct GroupLayout {
  std::int64_t outer;
  std::int64_t count;
  std::int64_t inner;

  /// The number of elements in a group.
  DEVSEL_HOST_DEVICE std::int64_t length() const { return outer * inner; }

  DEVSEL_HOST_DEVICE GroupPlace at(std::int64_t run, std::int64_t group, std::int64_t i) const {
    return {run, group, i, (((run * count) + group) * inner) + i};
  }

  DEVSEL_HOST_DEVICE GroupPlace member(std::int64_t group, std::int64_t i) const {
    return at(i / inner, group, i % inner);
  }
};

template <class Kernel>
concept GroupKernel = requires(const Kernel& kernel, GroupPlace place) {
  { kernel.term(place) } -> std::same_as<SumPair>;
};

template <class Kernel>
concept WritesElements = requires { &Kernel::element; };

}  // namespace devsel::detail
