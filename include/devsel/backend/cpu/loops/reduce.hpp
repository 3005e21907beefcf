#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>

#include <devsel/backend/common/reduce.hpp>
#include <devsel/backend/cpu/loops/fold.hpp>
#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/backend/cpu/simd/cache.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>

namespace devsel::detail {
namespace cpu {

/// A named functor, because GCC would not inline a lambda here, and the loop would not vectorise.
template <class Steps>
struct Combine {
  template <class State>
  DEVSEL_ALWAYS_INLINE State operator()(State a, State b) const {
    return Steps::combine(a, b);
  }
};

/// Reduces `count` adjacent elements, starting at index `first`, to a reducer's State.
template <class Steps, class T>
auto fold_run(const T* row, std::int64_t first, std::int64_t count) {
  prefetch_ahead(row + first, smaller(count, 1024));
  auto state = Steps::identity();
  constexpr bool widens_floats = std::same_as<T, float> && sizeof(state) == sizeof(double);
  vectorized([=, &state] {
    const auto term = [=](std::int64_t i) { return Steps::lift(row[first + i], first + i); };
    state = fold<widens_floats>(count, Steps::identity(), term, Combine<Steps>{});
  });
  return state;
}

/// Gives the same result as fold_run. Pairs of a value and an index do not vectorise, so on a long
/// enough run, argmax first finds the maximum and then searches for its index.
template <class Steps, class T>
auto reduce_run(const T* row, std::int64_t first, std::int64_t count) {
  if constexpr (requires { typename Steps::ValueSteps; }) {
    if (count / 2 >= fold_width) {
      const T best = fold_run<typename Steps::ValueSteps>(row, first, count);
      for (std::int64_t i = first; i < first + count; ++i) {
        if (row[i] == best || math::is_nan(row[i])) return Steps::lift(row[i], i);
      }
    }
  }
  return fold_run<Steps>(row, first, count);
}

/// A long row is cut into pieces of a fixed length, so the thread count cannot change its result.
template <class Steps, class T>
auto reduce_row(const T* row, std::int64_t length) {
  constexpr std::int64_t piece = elements_per_thread;
  if (length <= piece) return reduce_run<Steps>(row, 0, length);

  auto total = Steps::identity();
  const auto pieces = static_cast<std::size_t>(divide_up(length, piece));
  const Scratch<decltype(total)> states{static_cast<std::int64_t>(pieces)};
  parallel_for(static_cast<std::int64_t>(pieces), 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t p = begin; p < end; ++p) {
      states.data()[p] = reduce_run<Steps>(row, p * piece, smaller(piece, length - (p * piece)));
    }
  });
  for (std::size_t p = 0; p < pieces; ++p) total = Steps::combine(total, states.data()[p]);
  return total;
}

inline constexpr std::int64_t column_tile = 256;

/// Reduces `width` adjacent columns together, so that memory is read along its rows.
template <class Kernel>
void reduce_columns(const Kernel& reduce, std::int64_t outer, std::int64_t first,
                    std::int64_t width) {
  using Steps = typename Kernel::Steps;

  // The hardware prefetcher does not predict the jump from one row to the next.
  constexpr std::int64_t rows_ahead = 8;
  const std::int64_t bytes = reduce.length * reduce.inner * std::int64_t{sizeof(*reduce.in)};
  const bool jumps = width < reduce.inner && bytes > level2_cache_bytes();
  const std::int64_t prefetching_rows = jumps ? reduce.length - rows_ahead : 0;

  vectorized([=] {
    typename Kernel::State states[column_tile];
    for (std::int64_t c = 0; c < width; ++c) states[c] = Steps::identity();

    for (std::int64_t i = 0; i < reduce.length; ++i) {
      const auto* row = reduce.in + (((outer * reduce.length) + i) * reduce.inner) + first;
      if (i < prefetching_rows) prefetch(row + (rows_ahead * reduce.inner), width);
      for (std::int64_t c = 0; c < width; ++c) {
        states[c] = Steps::combine(states[c], Steps::lift(row[c], i));
      }
    }

    auto* out = reduce.out + (outer * reduce.inner) + first;
    for (std::int64_t c = 0; c < width; ++c) out[c] = Steps::finish(states[c], reduce.length);
  });
}

}  // namespace cpu

template <class Reducer, class T>
void run_on_cpu(const Reduce<Reducer, T>& reduce) {
  using Steps = typename Reduce<Reducer, T>::Steps;
  const std::int64_t length = reduce.length;
  const std::int64_t tiles = divide_up(reduce.inner, cpu::column_tile);
  const std::int64_t grain = cpu::grain_for(length * smaller(reduce.inner, cpu::column_tile));

  cpu::parallel_for(reduce.outer * tiles, grain, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      if (reduce.inner == 1) {
        const auto state = cpu::reduce_row<Steps>(reduce.in + (i * length), length);
        reduce.out[i] = Steps::finish(state, length);
      } else {
        const std::int64_t first = i % tiles * cpu::column_tile;
        cpu::reduce_columns(reduce, i / tiles, first,
                            smaller(cpu::column_tile, reduce.inner - first));
      }
    }
  });
}

}  // namespace devsel::detail
