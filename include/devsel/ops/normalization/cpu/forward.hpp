#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/ops/normalization/cpu/loops.hpp>
#include <devsel/ops/normalization/kernel/forward.hpp>

namespace devsel::detail {
namespace cpu {

/// Short groups are summarised several at a time, so that their divisions and roots overlap.
inline constexpr std::int64_t most_groups_at_once = 8;

/// The sums of the differences from `origin` and of their squares, in the precision of `origin`.
template <class Weights, class T, class Real>
DEVSEL_ALWAYS_INLINE SumPair sum_offsets(const Normalize<Weights, T>& kernel, std::int64_t group,
                                         Real origin) {
  const GroupLayout groups = kernel.groups;
  const std::int64_t runs = groups.has_adjacent_runs ? 1 : groups.outer;
  const std::int64_t length = groups.has_adjacent_runs ? groups.length() : groups.inner;

  SumPair sums{};
  for (std::int64_t run = 0; kernel.needs_sums() && run < runs; ++run) {
    const T* in = kernel.in + groups.at(run, group).index;
    const auto term = [&](std::int64_t i) DEVSEL_INLINE_LAMBDA {
      const Real offset = in[i] - origin;
      return Sums<Real>{offset, offset * offset};
    };
    sums = sums + sum_run(length, term);
  }
  return sums;
}

/// Floats are first summed as they are, which is much faster than in double. That is accurate
/// unless the squares overflow or underflow, or the mean swamps the variance.
template <class Weights>
DEVSEL_ALWAYS_INLINE auto summarize_floats(const Normalize<Weights, float>& kernel,
                                           std::int64_t group, SumPair plain) {
  const auto quick = kernel.summary_about(0, plain);
  const bool is_in_range = math::is_finite(quick.variance) && quick.variance + kernel.eps > 1e-30;
  const bool is_accurate = is_in_range && quick.mean * quick.mean <= 3 * quick.variance;
  if (is_accurate && kernel.needs_sums()) return quick;
  return kernel.summarize(group, sum_offsets(kernel, group, kernel.origin(group)));
}

template <class Weights, class T>
DEVSEL_ALWAYS_INLINE void normalize_groups(const Normalize<Weights, T>& kernel, std::int64_t first,
                                           std::int64_t end, bool bypasses) {
  const GroupLayout groups = kernel.groups;

  SumPair sums[most_groups_at_once];
  for (std::int64_t group = first; group < end; ++group) {
    if constexpr (std::same_as<T, float>) {
      sums[group - first] = sum_offsets(kernel, group, 0.0F);
    } else {
      sums[group - first] = sum_offsets(kernel, group, kernel.origin(group));
    }
  }

  typename Normalize<Weights, T>::Summary summaries[most_groups_at_once];
  for (std::int64_t group = first; group < end; ++group) {
    if constexpr (std::same_as<T, float>) {
      summaries[group - first] = summarize_floats(kernel, group, sums[group - first]);
    } else {
      summaries[group - first] = kernel.summarize(group, sums[group - first]);
    }
    kernel.store(group, summaries[group - first]);
  }

  for (std::int64_t group = first; group < end; ++group) {
    const auto summary = summaries[group - first];
    for (std::int64_t run = 0; run < groups.outer; ++run) {
      const GroupPlace start = groups.at(run, group);
      const auto element = [&](std::int64_t i)
                               DEVSEL_INLINE_LAMBDA { return kernel.element(start + i, summary); };
      write_run(kernel.out + start.index, groups.inner, bypasses, element, kernel.in + start.index);
    }
  }
}

}  // namespace cpu

template <class Weights, class T>
void run_on_cpu(const Normalize<Weights, T>& kernel) {
  if constexpr (std::same_as<Weights, WeightPerChannel>) {
    if (kernel.groups.is_columns()) return cpu::run_columns<T>(kernel);
  }

  const auto run_tile =
      [kernel](std::int64_t first, std::int64_t end, bool bypasses)
          DEVSEL_INLINE_LAMBDA { cpu::normalize_groups(kernel, first, end, bypasses); };
  const bool are_short = kernel.groups.length() <= 512;
  cpu::for_each_group_tile<T>(kernel.groups, are_short ? cpu::most_groups_at_once : 1, run_tile);
}

}  // namespace devsel::detail
