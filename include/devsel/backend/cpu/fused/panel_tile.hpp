#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/backend/cpu/fused/layer.hpp>
#include <devsel/backend/cpu/gemm/kernels.hpp>

namespace devsel::detail::cpu {

/// Memory that later tiles need. Each step of a tile prefetches the address, which may be past the
/// end of that memory, and then moves it on.
struct Fetch {
  std::uintptr_t address = reinterpret_cast<std::uintptr_t>(no_addend<float>);
  std::uintptr_t step = 0;

  /// The same pace, from `offset` after `values`.
  Fetch from(const float* values, std::int64_t offset) const {
    return {reinterpret_cast<std::uintptr_t>(values) +
                (static_cast<std::uintptr_t>(offset) * sizeof(float)),
            step};
  }

  DEVSEL_ALWAYS_INLINE void advance() {
    prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
    address += step;
  }
};

/// A tile of up to six pixels by one panel of packed weights. Each pixel's operand is `runs` runs
/// of `length` values, which are read where they lie.
struct PanelTile {
  const float* a[tile_rows];
  std::int64_t runs = 1;
  std::int64_t run_stride = 0;
  std::int64_t length;
  const float* b;  ///< A row of the tile's own width for each value.

  const float* earlier = nullptr;  ///< Sums to add, laid out like the output.
  Epilogue epilogue;
  float* out;
  std::int64_t out_stride;

  Fetch ahead[2] = {};

  /// Shares the fetching of `count` values among `tiles` tiles of this depth, from this one on.
  Fetch fetching(const float* values, std::int64_t count, std::int64_t tiles) const {
    const std::int64_t step = divide_up(count * std::int64_t{sizeof(float)}, tiles * runs * length);
    return {reinterpret_cast<std::uintptr_t>(values),
            static_cast<std::uintptr_t>(smaller(step, cache_line_bytes))};
  }

  /// The same with both fetches, each for one half.
  void fetch_in_halves(const float* values, std::int64_t count, std::int64_t tiles) {
    ahead[0] = ahead[1] = fetching(values, count / 2, tiles);
    ahead[1].address += static_cast<std::uintptr_t>(count / 2) * sizeof(float);
  }
};

template <class S, int Rows, int Vectors>
DEVSEL_ALWAYS_INLINE void multiply_panel_tile(PanelTile* given) {
  using Vector = typename S::Vector;
  const PanelTile& tile = *given;

  const float* a[Rows];
  Vector sums[Rows][Vectors];
  DEVSEL_UNROLL
  for (int row = 0; row < Rows; ++row) {
    a[row] = tile.a[row];
    DEVSEL_UNROLL
    for (int v = 0; v < Vectors; ++v) sums[row][v] = Vector{};
  }

  const float* b = tile.b;
  Fetch first = tile.ahead[0];
  Fetch second = tile.ahead[1];
  std::int64_t run = 0;
  do {
    std::int64_t i = run * tile.run_stride;
    const std::int64_t end = i + tile.length;
    do {
      first.advance();
      if constexpr (Rows * Vectors > 4) second.advance();

      Vector weights[Vectors];
      DEVSEL_UNROLL
      for (int v = 0; v < Vectors; ++v) S::load(weights[v], b + (v * S::lanes));
      b += Vectors * S::lanes;

      DEVSEL_UNROLL
      for (int row = 0; row < Rows; ++row) {
        DEVSEL_UNROLL
        for (int v = 0; v < Vectors; ++v) S::multiply_add(sums[row][v], a[row][i], weights[v]);
      }
    } while (++i < end);
  } while (++run < tile.runs);
  given->ahead[0] = first;
  given->ahead[1] = second;

  // Copies, or each store would force these to be reloaded.
  const Epilogue epilogue = tile.epilogue;
  const float* const earlier = tile.earlier;
  const std::int64_t stride = tile.out_stride;
  float* const out = tile.out;
  DEVSEL_UNROLL
  for (int row = 0; row < Rows; ++row) {
    DEVSEL_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const std::int64_t index = (row * stride) + (v * S::lanes);
      if (earlier != nullptr) {
        Vector before;
        S::load(before, earlier + index);
        sums[row][v] += before;
      }
      epilogue.store<S>(out, index, v * S::lanes, sums[row][v]);
    }
  }
}

struct PanelKernels {
  std::int64_t lanes;
  std::int64_t width;  ///< Of a whole panel. The last one is only as many vectors wide as it needs.
  void (*by_size[max_tile_vectors][tile_rows])(PanelTile*);

  std::int64_t padded(std::int64_t columns) const { return round_up(columns, lanes); }

  void multiply(PanelTile& tile, std::int64_t rows, std::int64_t columns) const {
    const auto kernel =
        by_size[(columns - 1) >> __builtin_ctzll(static_cast<std::uint64_t>(lanes))][rows - 1];
    if (padded(columns) == columns) return kernel(&tile);

    // The last vector is only partly filled, so the tile works on padded copies.
    constexpr std::int64_t stride = max_tile_width<float>;
    alignas(cache_line_bytes) float sums[tile_rows * stride];
    alignas(cache_line_bytes) float residual[tile_rows * stride];
    const auto copy_in = [&](const float* from, float* to) -> const float* {
      for (std::int64_t row = 0; from != nullptr && row < rows; ++row) {
        std::fill_n(to + (row * stride) + padded(columns) - lanes, lanes, 0.0F);
        copy_elements(to + (row * stride), from + (row * tile.out_stride), columns);
      }
      return from != nullptr ? to : nullptr;
    };

    PanelTile copy = tile;
    copy.earlier = copy_in(tile.earlier, sums);
    copy.epilogue.residual = copy_in(tile.epilogue.residual, residual);
    copy.out = sums;
    copy.out_stride = stride;
    kernel(&copy);
    std::copy_n(copy.ahead, 2, tile.ahead);
    for (std::int64_t row = 0; row < rows; ++row)
      copy_elements(tile.out + (row * tile.out_stride), sums + (row * stride), columns);
  }
};

template <class Target, int Vectors = Target::tile_vectors, int Rows = tile_rows>
constexpr void fill_table(PanelKernels& kernels) {
  using S = typename Target::template Vectors<float>;
  kernels.lanes = S::lanes;
  kernels.width = Target::tile_vectors * S::lanes;
  kernels.by_size[Vectors - 1][Rows - 1] =
      &Target::template call<&multiply_panel_tile<S, Rows, Vectors>>;
  if constexpr (Rows > 1) {
    fill_table<Target, Vectors, Rows - 1>(kernels);
  } else if constexpr (Vectors > 1) {
    fill_table<Target, Vectors - 1>(kernels);
  }
}

/// A template, so that only the programs that call it compile the kernels.
template <class Kernels = PanelKernels>
const Kernels& panel_kernels() {
  return table_for<Kernels>(active_isa());
}

/// The height of the next tile, such that the last is not much lower than the others.
DEVSEL_ALWAYS_INLINE std::int64_t next_tile_height(std::int64_t remaining) {
  if (remaining > std::int64_t{3} * tile_rows) return tile_rows;
  return divide_up(remaining, divide_up(remaining, tile_rows));
}

}  // namespace devsel::detail::cpu
