#pragma once

// Products with few rows of x, which read the weights once and in order, and widen them in
// registers.

#include <cstdint>

#include <devsel/backend/cpu/narrow/activations.hpp>
#include <devsel/backend/cpu/simd/shuffle.hpp>

namespace devsel::detail::cpu {

/// The rows of the weights that share each load of x.
inline constexpr int dot_group = 4;

/// The rows of a group come from different parts of the weights, so that each part is one long
/// stream, which the processor reads ahead. Neighbouring rows are too short for that, and are a
/// third slower even with explicit prefetches. Past the last row, that one is repeated.
DEVSEL_ALWAYS_INLINE std::int64_t row_of_group(std::int64_t rows, std::int64_t group, int member) {
  return smaller(group + (member * divide_up(rows, dot_group)), rows - 1);
}

/// Sets `totals` to the dot products of x with a group of rows.
template <class L, class W>
DEVSEL_ALWAYS_INLINE void dot_half_rows(const NarrowMatrix<W>& weights, const std::int64_t& group,
                                        const float* const& x, float* const& totals) {
  const W* rows[dot_group];
  typename L::Floats sums[dot_group] = {};
  DEVSEL_UNROLL
  for (int i = 0; i < dot_group; ++i) rows[i] = weights.row(row_of_group(weights.rows, group, i));

  std::int64_t column = 0;
  for (const std::int64_t whole = round_down(weights.columns, L::lanes); column < whole;
       column += L::lanes) {
    typename L::Floats factor;
    L::F::load(factor, x + column);
    DEVSEL_UNROLL
    for (int i = 0; i < dot_group; ++i) {
      typename L::Floats weight;
      L::widen(weight, rows[i] + column);
      sums[i] += weight * factor;
    }
  }

  Shuffles<typename L::F>::sum_each(sums, totals);
  for (; column < weights.columns; ++column) {
    for (int i = 0; i < dot_group; ++i) totals[i] += rows[i][column] * x[column];
  }
}

/// One row of x, as round_activations gives it. Its scales are padded to whole vectors.
struct RoundedRow {
  const std::int32_t* pairs;
  const float* scales;
};

template <class L>
DEVSEL_ALWAYS_INLINE void dot_quantized_rows(const NarrowMatrix<std::uint8_t>& weights,
                                             const std::int64_t& group, const RoundedRow& x,
                                             float* const& totals) {
  constexpr int vectors = pairs_per_block / L::lanes;
  const std::int64_t blocks = weights.blocks();
  const BFloat16* scales[dot_group];
  const std::int8_t* values[dot_group];
  typename L::Floats sums[dot_group] = {};
  DEVSEL_UNROLL
  for (int i = 0; i < dot_group; ++i) {
    scales[i] = weights.scales(row_of_group(weights.rows, group, i));
    values[i] = weights.values(row_of_group(weights.rows, group, i));
  }

  for (std::int64_t first = 0; first < blocks; first += L::lanes) {
    // A row's last vector of scales runs on into its values, in lanes that are not used.
    float both[dot_group][L::lanes];
    typename L::Floats own;
    L::F::load(own, x.scales + first);
    DEVSEL_UNROLL
    for (int i = 0; i < dot_group; ++i) {
      typename L::Floats theirs;
      L::widen(theirs, scales[i] + first);
      L::F::store(both[i], own * theirs);
    }

    for (std::int64_t block = first; block < smaller(blocks, first + L::lanes); ++block) {
      typename L::Ints factors[vectors];
      DEVSEL_UNROLL
      for (int v = 0; v < vectors; ++v)
        L::I::load(factors[v], x.pairs + (block * pairs_per_block) + (v * L::lanes));

      DEVSEL_UNROLL
      for (int i = 0; i < dot_group; ++i) {
        typename L::Ints whole = {};
        DEVSEL_UNROLL
        for (int v = 0; v < vectors; ++v) {
          typename L::Ints pairs;
          L::widen(pairs, values[i] + (block * quantized_block) + (v * 2 * L::lanes));
          L::add_products(whole, pairs, factors[v]);
        }
        typename L::Floats term;
        L::convert(term, whole);
        sums[i] += term * both[i][block - first];
      }
    }
  }
  Shuffles<typename L::F>::sum_each(sums, totals);
}

}  // namespace devsel::detail::cpu
