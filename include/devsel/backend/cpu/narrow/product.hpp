#pragma once

#include <cstdint>
#include <cstring>

#include <devsel/backend/cpu/gemm/table.hpp>
#include <devsel/backend/cpu/loops/convert.hpp>
#include <devsel/backend/cpu/loops/transpose.hpp>
#include <devsel/backend/cpu/narrow/dots.hpp>
#include <devsel/backend/cpu/narrow/lanes.hpp>
#include <devsel/backend/cpu/narrow/pairs.hpp>
#include <devsel/backend/cpu/narrow/tiles.hpp>
#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>

namespace devsel::detail {
namespace cpu {

/// Writes the results of `samples` rows of x, from `first`, with the weights' rows from `top`.
/// `totals` has a row of `width` for each of the latter.
template <class W>
void store_totals(const NarrowProduct<W, float>& product, float* totals, std::int64_t width,
                  std::int64_t first, std::int64_t top, std::int64_t height) {
  const std::int64_t rows = smaller(height, product.weights.rows - top);
  const std::int64_t samples = smaller(width, product.count - first);
  for (std::int64_t i = 0; product.bias != nullptr && i < rows; ++i) {
    for (std::int64_t j = 0; j < samples; ++j) totals[(i * width) + j] += product.bias[top + i];
  }

  float* out = product.out + (first * product.weights.rows) + top;
  if (smaller(rows, samples) >= Transposer<float>::least_side)
    return Transposer<float>::run({totals, rows, samples, width, 1}, out, product.weights.rows);
  for (std::int64_t j = 0; j < samples; ++j) {
    for (std::int64_t i = 0; i < rows; ++i)
      out[(j * product.weights.rows) + i] = totals[(i * width) + j];
  }
}

/// `dot(group, sample, totals)` takes one group of the weights' rows with one row of x.
template <class W, class Dot>
void for_each_dot(const NarrowProduct<W, float>& product, Dot dot) {
  const std::int64_t groups = divide_up(product.weights.rows, dot_group);
  const auto multiply_groups = [&](std::int64_t begin, std::int64_t end) {
    const std::int64_t rows = product.weights.rows;
    for (std::int64_t group = begin; group < end; ++group) {
      for (std::int64_t sample = 0; sample < product.count; ++sample) {
        float totals[dot_group];
        dot(group, sample, totals);
        const float* total = totals;
        for (std::int64_t row = group; row < rows; row += groups) {
          product.out[(sample * rows) + row] =
              *total++ + (product.bias != nullptr ? product.bias[row] : 0);
        }
      }
    }
  };
  parallel_for(groups, grain_for(dot_group * product.weights.columns), multiply_groups);
}

/// `widen(top, room)` prepares a tile of the weights' rows in `room_size` Wides, and
/// `multiply(room, top, panel, totals)` multiplies it by a panel of `width` samples.
template <class Wide, class W, class Widen, class Multiply>
void for_each_tile(const NarrowProduct<W, float>& product, std::int64_t width,
                   std::int64_t panel_bytes, std::int64_t room_size, Widen widen,
                   Multiply multiply) {
  constexpr std::int64_t cached_bytes = 384 << 10;
  const std::int64_t panels = divide_up(product.count, width);
  const std::int64_t at_once = even_part_size(panels, larger(cached_bytes / panel_bytes, 1), 1);

  const auto multiply_tiles = [&](std::int64_t begin, std::int64_t end) {
    const Scratch<Wide> room{room_size};
    // The results of several tiles are stored together, so that they fill whole cache lines.
    constexpr std::int64_t strip = std::int64_t{8} * tile_rows;
    const Scratch<float> totals{at_once * strip * width};
    for (std::int64_t first = 0; first < panels; first += at_once) {
      const std::int64_t count = smaller(at_once, panels - first);
      for (std::int64_t top = begin * tile_rows; top < end * tile_rows; top += strip) {
        const std::int64_t height = smaller(strip, (end * tile_rows) - top);
        for (std::int64_t row = 0; row < height; row += tile_rows) {
          widen(top + row, room.data());
          for (std::int64_t i = 0; i < count; ++i)
            multiply(room.data(), top + row, first + i,
                     totals.data() + (((i * strip) + row) * width));
        }
        for (std::int64_t i = 0; i < count; ++i)
          store_totals(product, totals.data() + (i * strip * width), width, (first + i) * width,
                       top, height);
      }
    }
  };
  parallel_for(divide_up(product.weights.rows, tile_rows),
               grain_for(product.count * product.weights.columns), multiply_tiles);
}

template <class L, HalfPrecision W>
void multiply_few(const NarrowProduct<W, float>& product) {
  for_each_dot(product, [&](std::int64_t group, std::int64_t sample, float* totals) {
    L::template call<&dot_half_rows<L, W>>(product.weights, group,
                                           product.x + (sample * product.weights.columns), totals);
  });
}

template <class L>
void multiply_few(const NarrowProduct<std::uint8_t, float>& product) {
  const std::int64_t columns = product.weights.columns;
  const std::int64_t blocks = round_up(product.weights.blocks(), L::lanes);
  const Scratch<std::int32_t> pairs{product.count * blocks * pairs_per_block};
  const auto scales = Scratch<float>::zeroed(product.count * blocks);
  for (std::int64_t sample = 0; sample < product.count; ++sample) {
    round_activations(product.x + (sample * columns), columns,
                      pairs.data() + (sample * blocks * pairs_per_block),
                      scales.data() + (sample * blocks));
  }

  for_each_dot(product, [&](std::int64_t group, std::int64_t sample, float* totals) {
    const RoundedRow x{pairs.data() + (sample * blocks * pairs_per_block),
                       scales.data() + (sample * blocks)};
    L::template call<&dot_quantized_rows<L>>(product.weights, group, x, totals);
  });
}

/// Multiplies with the float product's tiles. `x` is [depth, samples], and `prepare(row, to)`
/// writes as many floats for one row of the weights.
template <class W, class Prepare>
void multiply_in_tiles(const NarrowProduct<W, float>& product,
                       const TileKernels<Tile<float>>& tiles, const Block<float>& x,
                       Prepare prepare) {
  const NarrowMatrix<W>& weights = product.weights;
  const std::int64_t width = tiles.width;
  const std::int64_t panel_size = width * x.rows;

  const Scratch<float> panels{divide_up(product.count, width) * panel_size};
  parallel_for(divide_up(product.count, width), grain_for(panel_size),
               [&](std::int64_t begin, std::int64_t end) {
                 gemm_kernels_for<float>(active_isa())
                     .pack_panels(x.part(0, begin * width, x.rows, (end - begin) * width),
                                  panels.data() + (begin * panel_size));
               });

  const auto widen = [&](std::int64_t top, float* room) {
    for (std::int64_t i = 0; i < tile_rows; ++i)
      prepare(weights.row(smaller(top + i, weights.rows - 1)), room + (i * x.rows));
  };
  const auto multiply = [&](const float* room, std::int64_t top, std::int64_t panel,
                            float* totals) {
    Tile<float> tile{{tile_rows, x.rows, no_addend<float>, 0, totals, width},
                     room,
                     x.rows,
                     1,
                     panels.data() + (panel * panel_size),
                     width};
    // Two panels share the fetching of the next tile's weights.
    PrefetchList<float> ahead;
    if (top + (std::int64_t{2} * tile_rows) <= weights.rows)
      ahead.add(reinterpret_cast<const float*>(
                    weights.row(top + tile_rows + (panel % 2 * tile_rows / 2))),
                tile_rows * weights.columns / 4);
    tile.set_prefetch_list(ahead);
    tiles.covering(tile_rows, smaller(width, product.count - (panel * width)))(tile);
  };
  for_each_tile<float>(product, width, panel_size * std::int64_t{sizeof(float)}, tile_rows * x.rows,
                       widen, multiply);
}

template <class L, HalfPrecision W>
void multiply_many(const NarrowProduct<W, float>& product) {
  const std::int64_t columns = product.weights.columns;
#ifdef DEVSEL_HAS_PAIR_KERNELS
  if (std::same_as<W, BFloat16> && product.x_is_bfloat16 && columns % 2 == 0 &&
      dot_products_for(active_isa()).bfloat16) {
    const Scratch<float> pairs{product.count * columns / 2};
    narrow_run(DType::bfloat16, pairs.data(), product.x, product.count * columns);
    return multiply_in_tiles(product, pair_tiles(),
                             {pairs.data(), columns / 2, product.count, 1, columns / 2},
                             [&](const W* row, float* to) {
                               std::memcpy(to, row, static_cast<std::size_t>(columns) * sizeof(W));
                             });
  }
#endif
  multiply_in_tiles(product, gemm_kernels_for<float>(active_isa()).tiles,
                    {product.x, columns, product.count, 1, columns}, [&](const W* row, float* to) {
                      L::template call<&widen_halves<L, W>>(row, columns, to);
                    });
}

/// Rounds the samples from `first` into a panel. Past the last sample, that one is repeated.
template <class L>
void pack_rounded(const NarrowProduct<std::uint8_t, float>& product, std::int64_t first,
                  PanelBlock<L>* panel) {
  const std::int64_t columns = product.weights.columns;
  const std::int64_t blocks = product.weights.blocks();
  const Scratch<std::int32_t> pairs{blocks * pairs_per_block};
  const Scratch<float> scales{blocks};
  for (int lane = 0; lane < PanelBlock<L>::width; ++lane) {
    round_activations(product.x + (smaller(first + lane, product.count - 1) * columns), columns,
                      pairs.data(), scales.data());
    const std::int32_t* next = pairs.data();
    for (std::int64_t block = 0; block < blocks; ++block) {
      panel[block].scales[lane] = scales.data()[block];
      DEVSEL_UNROLL
      for (int pair = 0; pair < pairs_per_block; ++pair) panel[block].pairs[pair][lane] = *next++;
    }
  }
}

template <class L>
void multiply_many(const NarrowProduct<std::uint8_t, float>& product) {
  constexpr std::int64_t width = PanelBlock<L>::width;
  const std::int64_t blocks = product.weights.blocks();
  const Scratch<PanelBlock<L>> panels{divide_up(product.count, width) * blocks};
  parallel_for(divide_up(product.count, width), grain_for(width * product.weights.columns),
               [&](std::int64_t begin, std::int64_t end) {
                 for (std::int64_t panel = begin; panel < end; ++panel)
                   pack_rounded(product, panel * width, panels.data() + (panel * blocks));
               });

  const auto widen = [&](std::int64_t top, WidenedBlock* room) {
    L::template call<&widen_blocks<L>>(product.weights, top, room);
  };
  const auto multiply = [&](const WidenedBlock* room, std::int64_t /*top*/, std::int64_t panel,
                            float* totals) {
    L::template call<&multiply_blocks<L>>(room, panels.data() + (panel * blocks), blocks, totals);
  };
  for_each_tile<WidenedBlock>(product, width, blocks * std::int64_t{sizeof(PanelBlock<L>)}, blocks,
                              widen, multiply);
}

template <class L, class W>
void multiply_narrow(const NarrowProduct<W, float>& product) {
  if (product.count < many_rows || product.weights.columns == 0) return multiply_few<L>(product);
  multiply_many<L>(product);
}

}  // namespace cpu

/// The result does not depend on the number of threads.
template <class W>
void run_on_cpu(const NarrowProduct<W, float>& product) {
  const cpu::Isa isa = cpu::active_isa();
  if (isa == cpu::Isa::baseline) return cpu::multiply_narrow<cpu::PortableLanes>(product);
  if (cpu::dot_products_for(isa).vnni) return cpu::multiply_narrow<cpu::Avx512Lanes>(product);
  cpu::multiply_narrow<cpu::Avx2Lanes>(product);
}

}  // namespace devsel::detail
