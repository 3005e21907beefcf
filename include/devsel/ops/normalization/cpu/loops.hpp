#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/cpu/loops/fold.hpp>
#include <devsel/backend/cpu/simd/bypass.hpp>
#include <devsel/backend/cpu/simd/simd.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/normalization/kernel/groups.hpp>

// The loops that the forward and the backward pass share.

// Unrolls a loop over SIMD lanes only after it is vectorised, which keeps the lanes in registers.
#if defined(__clang__) || defined(__CUDACC__)
#define DEVSEL_UNROLL_VECTORS
#else
#define DEVSEL_UNROLL_VECTORS _Pragma("GCC unroll 8")
#endif

namespace devsel::detail::cpu {

/// A sum in `fold_width` lanes. GCC would keep a plain array of them in memory.
template <class Real>
class LaneSum {
 public:
  DEVSEL_ALWAYS_INLINE void add(const Real (&terms)[fold_width]) {
    DEVSEL_UNROLL
    for (std::int64_t i = 0; i < fold_width / S::lanes; ++i) {
      typename S::Vector part;
      S::load(part, terms + (i * S::lanes));
      parts_[i] += part;
    }
  }

  DEVSEL_ALWAYS_INLINE Real total() const {
    typename S::Vector sum = parts_[0];
    DEVSEL_UNROLL
    for (int i = 1; i < fold_width / S::lanes; ++i) sum += parts_[i];

    Real lanes[S::lanes];
    S::store(lanes, sum);
    return fold_lanes<S::lanes>(lanes, [](Real a, Real b) DEVSEL_INLINE_LAMBDA { return a + b; });
  }

 private:
  using S = Simd<Real, 32>;

  typename S::Vector parts_[fold_width / S::lanes] = {};
};

/// Both sums of `term(i)` for i up to `count`, in one pass and in a fixed order.
template <class Term>
DEVSEL_ALWAYS_INLINE SumPair sum_run(std::int64_t count, Term term) {
  using Real = decltype(term(0).first);
  // Floats are summed only in short stretches, so that the error does not grow with the count.
  const std::int64_t stretch = std::same_as<Real, float> ? std::int64_t{16} * fold_width : count;
  const std::int64_t whole = count - (count % fold_width);

  SumPair sums{};
  for (std::int64_t begin = 0; begin < whole; begin += stretch) {
    const std::int64_t end = smaller(begin + stretch, whole);
    LaneSum<Real> first;
    LaneSum<Real> second;
    for (std::int64_t i = begin; i < end; i += fold_width) {
      Real firsts[fold_width];
      Real seconds[fold_width];
      DEVSEL_VECTOR_LOOP
      DEVSEL_UNROLL_VECTORS
      for (int lane = 0; lane < fold_width; ++lane) {
        const Sums<Real> both = term(i + lane);
        firsts[lane] = both.first + 0;  // GCC would turn a plain copy into a slow memcpy.
        seconds[lane] = both.second;
      }
      first.add(firsts);
      second.add(seconds);
    }
    sums = sums + Sums<Real>{first.total(), second.total()};
  }
  for (std::int64_t i = whole; i < count; ++i) sums = sums + term(i);
  return sums;
}

/// Calls `body(first, end, bypasses)` for each tile of `tile` groups, compiled for the active
/// instruction set. `bypasses` is for write_run.
template <class T, class Body>
void for_each_group_tile(GroupLayout groups, std::int64_t tile, Body body) {
  constexpr std::int64_t size = sizeof(T);
  const bool bypasses = bypasses_cache(groups.count * groups.length() * size);

  const auto run_tiles = [&](std::int64_t begin, std::int64_t end) {
    vectorized([=] {
      for (std::int64_t first = begin * tile; first < end * tile; first += tile) {
        body(first, smaller(first + tile, groups.count), bypasses);
      }
    });
    if (bypasses) finish_bypass();
  };
  parallel_for(divide_up(groups.count, tile), grain_for(tile * groups.length()), run_tiles);
}

inline constexpr std::int64_t groups_per_tile = 64;

/// For groups that are the columns of a matrix. It takes several at once, so as to read along rows.
template <class Kernel>
DEVSEL_ALWAYS_INLINE void run_column_tile(Kernel kernel, std::int64_t first, std::int64_t width) {
  // Rebuilt, so that the compiler knows that the columns are adjacent.
  kernel.groups = {kernel.groups.outer, kernel.groups.count, 1};
  const GroupLayout groups = kernel.groups;

  double firsts[groups_per_tile] = {};
  double seconds[groups_per_tile] = {};
  for (std::int64_t row = 0; kernel.needs_sums() && row < groups.outer; ++row) {
    for (std::int64_t c = 0; c < width; ++c) {
      const auto both = kernel.term(groups.at(row, first + c));
      firsts[c] += both.first;
      seconds[c] += both.second;
    }
  }

  decltype(kernel.summarize(0, {})) summaries[groups_per_tile];
  for (std::int64_t c = 0; c < width; ++c) {
    summaries[c] = kernel.summarize(first + c, {firsts[c], seconds[c]});
    kernel.store(first + c, summaries[c]);
  }

  if constexpr (requires { kernel.out; }) {
    for (std::int64_t row = 0; kernel.out != nullptr && row < groups.outer; ++row) {
      DEVSEL_VECTOR_LOOP
      for (std::int64_t c = 0; c < width; ++c) {
        const GroupPlace place = groups.at(row, first + c);
        kernel.out[place.index] =
            kernel.element_with(place, summaries[c], kernel.used[place.group]);
      }
    }
  }
}

template <class T, class Kernel>
void run_columns(const Kernel& kernel) {
  const auto run_tile = [kernel](std::int64_t first, std::int64_t end, bool /*bypasses*/)
                            DEVSEL_INLINE_LAMBDA { run_column_tile(kernel, first, end - first); };
  for_each_group_tile<T>(kernel.groups, groups_per_tile, run_tile);
}

}  // namespace devsel::detail::cpu

#undef DEVSEL_UNROLL_VECTORS
