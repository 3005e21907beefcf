#pragma once

#include <cstdint>

#include <devsel/backend/cpu/loops/exponentials.hpp>
#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/attention/cpu/head.hpp>

namespace devsel::detail {

namespace cpu {

/// The tiles of queries and of keys whose numbers leave these remainders when divided by `ways`.
struct TileShare {
  std::int64_t ways;
  std::int64_t queries;
  std::int64_t keys;
};

template <class T>
class HeadGradient {
 public:
  explicit HeadGradient(const AttendGradient<T>& all)
      : all_{all},
        area_{Head<T>{all.first}.tile_height() * Head<T>{all.first}.tile_width()},
        widest_{larger(all.first.query.columns, all.first.value.columns)},
        room_{(2 * area_) + ((2 * tile_keys) * widest_)} {}

  void add(const HeadPlace& place, TileShare share) {
    const Head<T> head{all_.first.at(place)};
    const std::int64_t width = head.value.columns;

    const std::int64_t height = head.tile_height();
    for (std::int64_t top = share.queries * height; top < head.query.rows;
         top += share.ways * height) {
      const Block<T> queries = head.scaled_queries(top, height, term() + (tile_keys * widest_));
      const std::int64_t row = (place.offsets[HeadPlace::head] * head.query.rows) + top;
      const Block<T> grad{all_.grad + (row * width), queries.rows, width, width, 1};
      find_means(grad, all_.out + (row * width));

      const std::int64_t keys = head.keys_before(top + queries.rows);
      for (std::int64_t left = share.keys * tile_keys; left < keys;
           left += share.ways * tile_keys) {
        add_tile(
            head, place,
            {queries, grad, all_.scales + (2 * row), top, left, smaller(tile_keys, keys - left)});
      }
    }
  }

 private:
  struct Tile {
    Block<T> queries;  ///< Scaled.
    Block<T> grad;
    const T* scales;
    std::int64_t top;
    std::int64_t left;
    std::int64_t count;
  };

  static_assert(tile_queries <= tile_keys, "the scratch memory is sized by the keys");

  T* weights() const { return room_.data(); }
  T* slopes() const { return weights() + area_; }  ///< The gradients of the scores.
  T* term() const { return slopes() + area_; }

  /// Each query's mean, under its weights, of the gradients of those weights.
  void find_means(const Block<T>& grad, const T* out) {
    vectorized([=, means = means_] {
      for (std::int64_t row = 0; row < grad.rows; ++row) {
        const std::int64_t first = row * grad.columns;
        const auto product = [=](std::int64_t i) {
          return double{grad.data[first + i]} * out[first + i];
        };
        means[row] = static_cast<T>(
            fold(grad.columns, 0.0, product, [](double a, double b) { return a + b; }));
      }
    });
  }

  void add_tile(const Head<T>& head, const HeadPlace& place, const Tile& tile) const {
    const auto& [queries, grad, scales, top, left, count] = tile;
    const Block<T> keys = head.key.part(left, 0, count, queries.columns);
    const Block<T> values = head.value.part(left, 0, count, grad.columns);
    head.multiply({queries, keys.transposed(), nullptr, weights(), count});
    multiply_matrices(Product<T>{grad, values.transposed(), nullptr, slopes(), count});
    differentiate(head, tile);

    const Block<T> weight_block{weights(), queries.rows, count, count, 1};
    const Block<T> slope_block{slopes(), queries.rows, count, count, 1};
    const auto add_product = [&](T* total, HeadPlace::Operand operand, std::int64_t row,
                                 const Block<T>& a, const Block<T>& b, T factor) {
      if (total == nullptr) return;
      head.multiply_weights(a, b, term());
      vectorized([size = a.rows * b.columns, factor, terms = term(),
                  to = total + place.offsets[operand] + (row * b.columns)] {
        DEVSEL_VECTOR_LOOP
        for (std::int64_t i = 0; i < size; ++i) to[i] += terms[i] * factor;
      });
    };
    add_product(all_.value_grad, HeadPlace::value_grad, left, weight_block.transposed(), grad, 1);
    add_product(all_.key_grad, HeadPlace::key_grad, left, slope_block.transposed(), queries, 1);
    add_product(all_.query_grad, HeadPlace::query_grad, top, slope_block, keys, head.scale);

    const auto [down, across] = all_.bias_grad_strides;
    for (std::int64_t row = 0; all_.bias_grad != nullptr && row < queries.rows; ++row) {
      T* to = all_.bias_grad + place.offsets[HeadPlace::mask_grad] + ((top + row) * down) +
              (left * across);
      for (std::int64_t i = 0; i < count; ++i) to[i * across] += *slope_block.at(row, i);
    }
  }

  /// Turns the scores into the weights after dropout, and their gradients into the scores' own.
  void differentiate(const Head<T>& head, const Tile& tile) const {
    vectorized([head, tile, all_weights = weights(), all_slopes = slopes(), means = means_] {
      for (std::int64_t row = 0; row < tile.queries.rows; ++row) {
        T* weight = all_weights + (row * tile.count);
        T* slope = all_slopes + (row * tile.count);
        const T peak = tile.scales[2 * row];
        const T share = tile.scales[(2 * row) + 1];
        const T mean = means[row];

        head.mask(weight, tile.top + row, tile.left, tile.count);
        if (head.dropout.drops()) head.drop(slope, tile.top + row, tile.left, tile.count);
        DEVSEL_VECTOR_LOOP
        for (std::int64_t i = 0; i < tile.count; ++i) {
          const T power = exp_non_positive(weight[i] - peak);
          weight[i] = math::select(power == 0, T{0}, power * share);
          slope[i] = math::select(power == 0, T{0}, power * share * (slope[i] - mean));
        }
        if (head.dropout.drops()) head.drop(weight, tile.top + row, tile.left, tile.count);
      }
    });
  }

  const AttendGradient<T>& all_;
  std::int64_t area_;
  std::int64_t widest_;
  Scratch<T> room_;
  T means_[tile_queries];
};

}  // namespace cpu

/// Where there are few heads, each is shared out in several ways. In one round, the shares have
/// different queries and different keys, and so add to different places. Their number depends on
/// the shape alone, so that the result does not depend on the threads.
template <class T>
void run_on_cpu(const AttendGradient<T>& all) {
  constexpr std::int64_t enough_shares = 8;
  constexpr std::int64_t keys_per_share = 1024;
  const bool has_one_bias =
      all.bias_grad != nullptr && all.bias_grad_strides[0] == 0 && all.bias_grad_strides[1] == 0;
  const std::int64_t wanted = has_one_bias ? 1 : enough_shares / larger(all.apart.count, 1);
  const std::int64_t ways = larger(smaller(wanted, all.first.key.rows / keys_per_share), 1);
  const std::int64_t work = 16 * all.first.query.rows * all.first.key.rows * all.together.count;

  for (std::int64_t round = 0; round < ways; ++round) {
    const auto add_shares = [&](std::int64_t begin, std::int64_t end) {
      cpu::HeadGradient<T> gradient{all};
      for (std::int64_t i = begin; i < end; ++i) {
        for (std::int64_t j = 0; j < all.together.count; ++j) {
          gradient.add(all.place_of(i / ways, j), {ways, i % ways, (i + round) % ways});
        }
      }
    };
    cpu::parallel_for(all.apart.count * ways, cpu::grain_for(work / ways / ways), add_shares);
  }
}

}  // namespace devsel::detail
