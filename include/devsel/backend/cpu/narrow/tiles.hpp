#pragma once

// Products with many rows of x. It is x that is packed into panels, with a sample in each lane, so
// the weights need only be widened, a few rows at a time and within the level 1 cache.

#include <cstdint>

#include <devsel/backend/cpu/gemm/tile.hpp>
#include <devsel/backend/cpu/narrow/activations.hpp>

namespace devsel::detail::cpu {

template <class L, class W>
DEVSEL_ALWAYS_INLINE void widen_halves(const W* const& from, const std::int64_t& count,
                                       float* const& out) {
  std::int64_t i = 0;
  for (; i + L::lanes <= count; i += L::lanes) {
    typename L::Floats wide;
    L::widen(wide, from + i);
    L::F::store(out + i, wide);
  }
  for (; i < count; ++i) out[i] = from[i];
}

/// The rows of one tile, block by block, so that one pointer reaches them all.
struct WidenedBlock {
  std::int32_t pairs[tile_rows][pairs_per_block];
  float scales[tile_rows];
};

/// Past the last row of the weights, that one is repeated.
template <class L>
DEVSEL_ALWAYS_INLINE void widen_blocks(const NarrowMatrix<std::uint8_t>& weights,
                                       const std::int64_t& top, WidenedBlock* const& out) {
  for (int i = 0; i < tile_rows; ++i) {
    const std::int64_t row = smaller(top + i, weights.rows - 1);
    const BFloat16* scales = weights.scales(row);
    const std::int8_t* values = weights.values(row);
    for (std::int64_t block = 0, blocks = weights.blocks(); block < blocks; ++block) {
      out[block].scales[i] = scales[block];
      DEVSEL_UNROLL
      for (std::int64_t pair = 0; pair < pairs_per_block; pair += L::lanes) {
        typename L::Ints wide;
        L::widen(wide, values + (block * quantized_block) + (2 * pair));
        L::I::store(out[block].pairs[i] + pair, wide);
      }
    }
  }
}

/// One block of a panel of x.
template <class L>
struct PanelBlock {
  static constexpr int vectors = L::tile_vectors;
  static constexpr int width = vectors * L::lanes;

  std::int32_t pairs[pairs_per_block][width];
  float scales[width];
};

/// Sets `out`, [tile_rows, width], to the products of the rows with the panel's samples.
template <class L>
DEVSEL_ALWAYS_INLINE void multiply_blocks(const WidenedBlock* const& rows,
                                          const PanelBlock<L>* const& panel,
                                          const std::int64_t& blocks, float* const& totals) {
  constexpr int vectors = PanelBlock<L>::vectors;
  float* const out = totals;
  for (int i = 0; i < tile_rows * vectors; ++i)
    L::F::store(out + (i * L::lanes), typename L::Floats{});

  const PanelBlock<L>* x = panel;
  for (const WidenedBlock *w = rows, *end = rows + blocks; w != end; ++w, ++x) {
    typename L::Ints sums[tile_rows][vectors] = {};
    DEVSEL_UNROLL
    for (int pair = 0; pair < pairs_per_block; ++pair) {
      typename L::Ints samples[vectors];
      DEVSEL_UNROLL
      for (int v = 0; v < vectors; ++v) L::I::load(samples[v], x->pairs[pair] + (v * L::lanes));
      DEVSEL_UNROLL
      for (int i = 0; i < tile_rows; ++i) {
        typename L::Ints weight;
        L::broadcast(weight, w->pairs[i][pair]);
        DEVSEL_UNROLL
        for (int v = 0; v < vectors; ++v) L::add_products(sums[i][v], weight, samples[v]);
      }
    }

    DEVSEL_UNROLL
    for (int i = 0; i < tile_rows * vectors; ++i) {
      typename L::Floats term;
      typename L::Floats scale;
      typename L::Floats total;
      L::convert(term, sums[i / vectors][i % vectors]);
      L::F::load(scale, x->scales + (i % vectors * L::lanes));
      L::F::load(total, out + (i * L::lanes));
      L::F::store(out + (i * L::lanes), total + (term * (scale * w->scales[i / vectors])));
    }
  }
}

}  // namespace devsel::detail::cpu
