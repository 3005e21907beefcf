#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include <devsel/backend/common/window.hpp>
#include <devsel/backend/cpu/gemm/table.hpp>
#include <devsel/backend/cpu/loops/exponentials.hpp>
#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/attention/cpu/head.hpp>

namespace devsel::detail {

namespace cpu {

/// The softmax of a row that arrives in pieces (Milakov and Gimelshein, 2018).
template <class T>
struct RunningSoftmax {
  T peak = -math::infinity<T>;
  double total = 0;
  T kept = 0;  ///< The weight of all the earlier pieces together.

  DEVSEL_ALWAYS_INLINE T origin() const { return peak == -math::infinity<T> ? 0 : peak; }

  DEVSEL_ALWAYS_INLINE RowScale<T> scale() const {
    return {origin(), total == 0 ? 0 : static_cast<T>(1 / total)};
  }

  /// Turns the next `count` scores of each of `height` rows into their weights among all that row's
  /// scores so far. Each stage takes every row, so that their long chains of dependent work
  /// overlap.
  template <std::int64_t MostRows>
  DEVSEL_ALWAYS_INLINE static void add(RunningSoftmax* rows, std::int64_t height, T* scores,
                                       std::int64_t stride, std::int64_t count) {
    constexpr std::int64_t lanes = round_up(MostRows, fold_width);
    T decays[lanes] = {};
    for (std::int64_t row = 0; row < height; ++row) {
      RunningSoftmax& own = rows[row];
      const T old_peak = own.peak;
      const T highest = max_of(scores + (row * stride), count);
      if (highest > own.peak) own.peak = highest;
      decays[row] = old_peak - own.origin();
    }
    exponentiate(decays, decays, lanes, T{0});

    for (std::int64_t row = 0; row < height; ++row)
      exponentiate(scores + (row * stride), scores + (row * stride), count, rows[row].origin());

    T shares[lanes];
    for (std::int64_t row = 0; row < height; ++row) {
      RunningSoftmax& own = rows[row];
      const T* const terms = scores + (row * stride);
      const double earlier = own.total * decays[row];
      // A chunk is short enough to sum in T.
      own.total = earlier + fold<true>(
                                count, T{0}, [=](std::int64_t i) { return terms[i]; },
                                [](T a, T b) { return a + b; });
      shares[row] = own.scale().share;
      own.kept = static_cast<T>(earlier * shares[row]);
    }

    for (std::int64_t row = 0; row < height; ++row) {
      T* const terms = scores + (row * stride);
      const T share = shares[row];
      for (std::int64_t i = 0; i < count; ++i) terms[i] *= share;
    }
  }
};

/// Attention for a block of one head's queries. A chunk of the keys and the values is packed for
/// the level 2 cache, and the scores of a few queries at a time never leave level 1.
template <class T>
class QueryBlock {
 public:
  static constexpr std::int64_t most_queries = 768;
  static constexpr std::int64_t strip_rows = std::int64_t{2} * tile_rows;

  /// `head` gives the sizes, and `height` the most queries in a block.
  QueryBlock(const Head<T>& head, std::int64_t height)
      : packs_{!head.has_few_queries() && head.key.columns <= max_tile_depth<T>},
        width_{head.value.columns},
        padded_width_{round_up(width_, kernels_.tiles.width)},
        chunk_{packs_ ? even_part_size(head.key.rows, most_keys(head), kernels_.tiles.width)
                      : head.tile_width()},
        padded_chunk_{round_up(chunk_, larger(kernels_.tiles.width, fold_width))},
        keys_{packs_ ? padded_chunk_ * head.key.columns : 0},
        values_{packs_ ? chunk_ * padded_width_ : 0},
        queries_{height * head.query.columns},
        strip_{strip_rows * (padded_chunk_ + padded_width_)},
        rows_{height} {}

  void attend(const Head<T>& head, AxisRange queries, T* out, T* scales) const {
    std::uninitialized_fill_n(rows_.data(), queries.size(), RunningSoftmax<T>{});
    const Block<T> scaled = head.scaled_queries(queries.begin, queries.size(), queries_.data());
    const std::int64_t keys = head.keys_before(queries.end);
    for (std::int64_t left = 0; left < keys; left += chunk_) {
      const std::int64_t count = smaller(chunk_, keys - left);
      if (packs_) {
        kernels_.pack_panels(head.key.part(left, 0, count, head.key.columns).transposed(),
                             keys_.data());
        kernels_.pack_panels(head.value.part(left, 0, count, width_), values_.data());
      }

      for (std::int64_t row = 0; row < queries.size(); row += strip_rows) {
        const AxisRange strip{queries.begin + row,
                              smaller(queries.begin + row + strip_rows, queries.end)};
        const AxisRange seen{left, smaller(left + count, head.keys_before(strip.end))};
        if (seen.size() > 0)
          add_keys(head, scaled.part(row, 0, strip.size(), scaled.columns), strip, seen, count,
                   rows_.data() + row, out + (row * width_));
      }
    }

    for (std::int64_t row = 0; scales != nullptr && row < queries.size(); ++row) {
      scales[2 * row] = rows_.data()[row].scale().peak;
      scales[(2 * row) + 1] = rows_.data()[row].scale().share;
    }
  }

 private:
  static std::int64_t most_keys(const Head<T>& head) {
    const std::int64_t fitting = level2_cache_bytes() / 2 / std::int64_t{sizeof(T)} /
                                 (head.key.columns + head.value.columns);
    return std::clamp<std::int64_t>(fitting, max_tile_width<T>, max_tile_depth<T>);
  }

  /// out = a x b, where the `columns` of b are in panels of `panel_rows`. It writes whole vectors.
  void multiply(const Block<T>& a, const T* panels, std::int64_t panel_rows, std::int64_t columns,
                T* out, std::int64_t out_stride) const {
    const std::int64_t width = kernels_.tiles.width;
    Tile<T> tile{{0, a.columns, no_addend<T>, 0, nullptr, out_stride},
                 nullptr,
                 a.row_stride,
                 1,
                 nullptr,
                 width};
    for (std::int64_t left = 0; left < columns; left += width) {
      tile.b = panels + (left * panel_rows);
      for (std::int64_t top = 0; top < a.rows; top += tile_rows) {
        tile.rows = smaller(tile_rows, a.rows - top);
        tile.a = a.at(top, 0);
        tile.out = out + (top * out_stride) + left;
        kernels_.tiles.covering(tile.rows, smaller(width, columns - left))(tile);
      }
    }
  }

  /// `keys` are the first of the `packed` that the chunk has.
  void add_keys(const Head<T>& head, const Block<T>& scaled, AxisRange queries, AxisRange keys,
                std::int64_t packed, RunningSoftmax<T>* rows, T* out) const {
    const std::int64_t stride = padded_chunk_;
    T* const scores = strip_.data();
    T* const term = scores + (strip_rows * stride);

    if (packs_) {
      multiply(scaled, keys_.data(), scaled.columns, keys.size(), scores, stride);
    } else {
      head.multiply({scaled, head.key.part(keys.begin, 0, keys.size(), scaled.columns).transposed(),
                     nullptr, scores, stride});
    }

    vectorized([=, &head] {
      // Hidden scores fill the last vector, so that no loop ends one element at a time.
      const std::int64_t padded = round_up(keys.size(), fold_width);
      for (std::int64_t row = 0; row < queries.size(); ++row) {
        T* const own = scores + (row * stride);
        head.mask(own, queries.begin + row, keys.begin, keys.size());
        for (std::int64_t i = keys.size(); i < padded; ++i) own[i] = -math::infinity<T>;
      }
      RunningSoftmax<T>::template add<strip_rows>(rows, queries.size(), scores, stride, padded);
      for (std::int64_t row = 0; head.dropout.drops() && row < queries.size(); ++row)
        head.drop(scores + (row * stride), queries.begin + row, keys.begin, keys.size());
    });

    const Product<T> weighted{{scores, queries.size(), keys.size(), stride, 1},
                              head.value.part(keys.begin, 0, keys.size(), width_),
                              nullptr,
                              term,
                              padded_width_};
    packs_ ? multiply(weighted.a, values_.data(), packed, width_, term, padded_width_)
           : head.multiply(weighted);
    if (head.hides_keys()) skip_zero_terms(weighted);

    vectorized([=, width = width_, term_stride = padded_width_] {
      for (std::int64_t row = 0; row < queries.size(); ++row) {
        T* const sums = out + (row * width);
        const T* const added = term + (row * term_stride);
        const T kept = rows[row].kept;
        if (keys.begin == 0) {
          DEVSEL_VECTOR_LOOP
          for (std::int64_t i = 0; i < width; ++i)
            sums[i] = T{0} + added[i];  // A plain copy would become a call.
        } else {
          DEVSEL_VECTOR_LOOP
          for (std::int64_t i = 0; i < width; ++i)
            sums[i] = math::select(kept == 0, T{0}, sums[i] * kept) + added[i];
        }
      }
    });
  }

  const GemmKernels<T>& kernels_ = gemm_kernels_for<T>(active_isa());
  bool packs_;
  std::int64_t width_;
  std::int64_t padded_width_;
  std::int64_t chunk_;
  std::int64_t padded_chunk_;
  Scratch<T> keys_;
  Scratch<T> values_;
  Scratch<T> queries_;
  Scratch<T> strip_;
  Scratch<RunningSoftmax<T>> rows_;
};

}  // namespace cpu

template <class T>
void run_on_cpu(const Attend<T>& attend) {
  // Blocks are smaller where there are too few heads to share. No result depends on their size.
  const cpu::Head<T> first{attend.first};
  const std::int64_t wanted = divide_up(std::int64_t{4} * get_num_threads(), attend.heads.count);
  const std::int64_t most = std::clamp<std::int64_t>(
      divide_up(first.query.rows, wanted), cpu::tile_queries, cpu::QueryBlock<T>::most_queries);
  const std::int64_t height = smaller(
      divide_up(cpu::even_part_size(first.query.rows, most, 1), cpu::QueryBlock<T>::strip_rows) *
          cpu::QueryBlock<T>::strip_rows,
      first.query.rows);
  const std::int64_t parts = divide_up(first.query.rows, height);
  const std::int64_t grain = cpu::grain_for(8 * height * (first.key.rows + first.query.columns));

  cpu::parallel_for(attend.heads.count * parts, grain, [&](std::int64_t begin, std::int64_t end) {
    const cpu::QueryBlock<T> block{first, height};
    for (std::int64_t i = begin; i < end; ++i) {
      HeadPlace place;
      attend.heads.locate(i / parts, place.offsets);

      // Early and late queries alternate, since causal attention gives the late ones more work.
      const std::int64_t turn = i % parts;
      const std::int64_t top = (turn % 2 == 0 ? turn / 2 : parts - 1 - (turn / 2)) * height;
      const std::int64_t row = (place.offsets[HeadPlace::head] * first.query.rows) + top;
      block.attend({first.at(place)}, {top, smaller(top + height, first.query.rows)},
                   attend.out + (row * first.value.columns),
                   attend.scales == nullptr ? nullptr : attend.scales + (2 * row));
    }
  });
}

}  // namespace devsel::detail
