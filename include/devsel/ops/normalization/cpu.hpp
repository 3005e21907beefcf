#pragma once

#include <cstdint>

#include <devsel/backend/cpu/loops/fold.hpp>
#include <devsel/backend/cpu/simd/bypass.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/normalization/kernel/groups.hpp>

// One thread sums a group and writes it while it is still in cache, so the thread count cannot
// change a result.

namespace devsel::detail {
namespace cpu {

/// Both sums over one contiguous run of a group, in one pass. This is `fold` with a separate array
/// of SIMD lanes for each sum: with one array of pairs, a layer norm takes twice as long.
template <class Kernel>
DEVSEL_ALWAYS_INLINE SumPair sum_run(const Kernel& kernel, std::int64_t run, std::int64_t group) {
  const GroupLayout groups = kernel.groups;
  SumPair sums{};
  std::int64_t i = 0;

  if (groups.inner / 2 >= fold_width) {
    double firsts[fold_width] = {};
    double seconds[fold_width] = {};
    for (; i + fold_width <= groups.inner; i += fold_width) {
      for (int lane = 0; lane < fold_width; ++lane) {
        const SumPair term = kernel.term(groups.at(run, group, i + lane));
        firsts[lane] += term.first;
        seconds[lane] += term.second;
      }
    }
    const auto add = [](double a, double b) { return a + b; };
    sums = {fold_lanes(firsts, add), fold_lanes(seconds, add)};
  }
  for (; i < groups.inner; ++i) sums = sums + kernel.term(groups.at(run, group, i));
  return sums;
}

/// For a group made of runs of adjacent elements.
template <class Kernel>
DEVSEL_ALWAYS_INLINE void run_group(const Kernel& kernel, std::int64_t group,
                                    [[maybe_unused]] bool bypasses) {
  const GroupLayout groups = kernel.groups;

  SumPair sums{};
  for (std::int64_t run = 0; kernel.needs_sums() && run < groups.outer; ++run) {
    sums = sums + sum_run(kernel, run, group);
  }

  const auto summary = kernel.summarize(group, sums);
  kernel.store(group, summary);

  if constexpr (WritesElements<Kernel>) {
    for (std::int64_t run = 0; run < groups.outer; ++run) {
      const auto element = [&](std::int64_t i) DEVSEL_INLINE_LAMBDA {
        return kernel.element(groups.at(run, group, i), summary);
      };
      const std::int64_t start = groups.at(run, group, 0).index;
      write_run(kernel.out + start, groups.inner, bypasses, element, kernel.in + start);
    }
  }
}

inline constexpr std::int64_t group_tile = 64;

/// For groups that are the columns of a matrix. It takes several at once, so as to read along rows.
template <class Kernel>
DEVSEL_ALWAYS_INLINE void run_column_groups(const Kernel& kernel, std::int64_t first,
                                            std::int64_t width) {
  const GroupLayout groups{kernel.groups.outer, kernel.groups.count, 1};

  SumPair sums[group_tile] = {};
  for (std::int64_t row = 0; kernel.needs_sums() && row < groups.outer; ++row) {
    for (std::int64_t c = 0; c < width; ++c) {
      sums[c] = sums[c] + kernel.term(groups.at(row, first + c, 0));
    }
  }

  decltype(kernel.summarize(0, {})) summaries[group_tile];
  for (std::int64_t c = 0; c < width; ++c) {
    summaries[c] = kernel.summarize(first + c, sums[c]);
    kernel.store(first + c, summaries[c]);
  }

  if constexpr (WritesElements<Kernel>) {
    for (std::int64_t row = 0; row < groups.outer; ++row) {
      DEVSEL_VECTOR_LOOP
      for (std::int64_t c = 0; c < width; ++c) {
        const GroupPlace place = groups.at(row, first + c, 0);
        kernel.out[place.index] = kernel.element(place, summaries[c]);
      }
    }
  }
}

}  // namespace cpu

template <GroupKernel Kernel>
void run_on_cpu(const Kernel& kernel) {
  const GroupLayout groups = kernel.groups;
  const std::int64_t tile = groups.inner == 1 ? cpu::group_tile : 1;
  const std::int64_t tiles = divide_up(groups.count, tile);
  constexpr std::int64_t size = sizeof(*kernel.out);
  const bool bypasses = cpu::bypasses_cache(groups.count * groups.length() * size);

  const auto run_tiles = [&](std::int64_t begin, std::int64_t end) {
    cpu::vectorized([=] {
      for (std::int64_t first = begin * tile; first < end * tile; first += tile) {
        if (tile == 1) {
          cpu::run_group(kernel, first, bypasses);
        } else {
          cpu::run_column_groups(kernel, first, smaller(tile, groups.count - first));
        }
      }
    });
    if (bypasses) cpu::finish_bypass();
  };
  cpu::parallel_for(tiles, cpu::grain_for(tile * groups.length()), run_tiles);
}

}  // namespace devsel::detail
