#pragma once

// Fused attention works on a tile of the scores at a time, so that they stay in the cache and its
// memory is linear in the lengths. The operands are read in place, through their strides.

#include <algorithm>
#include <cstdint>

#include <devsel/backend/cpu/block.hpp>
#include <devsel/backend/cpu/gemm/method.hpp>
#include <devsel/backend/cpu/loops/fold.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/ops/attention/kernel.hpp>

namespace devsel::detail::cpu {

/// Enough queries to pay for packing the keys and the values, in a tile that fits the L2 cache.
inline constexpr std::int64_t tile_queries = 192;
inline constexpr std::int64_t tile_keys = 384;

/// What the backward pass needs to compute one query's weights again: exp(score - peak) * share.
template <class T>
struct RowScale {
  T peak;
  T share;  ///< 0 if the query attends to nothing.
};

/// Rewrites each row of a finished product that holds a NaN: see SkipZeroTerms.
template <class T>
void skip_zero_terms(const Product<T>& product) {
  vectorized([product] {
    const auto& [a, b, bias, out, out_row_stride] = product;
    for (std::int64_t row = 0; row < a.rows; ++row) {
      T* sums = out + (row * out_row_stride);
      int nans = 0;
      for (std::int64_t i = 0; i < b.columns; ++i) nans |= math::is_nan(sums[i]) ? 1 : 0;
      if (nans == 0) continue;

      std::fill_n(sums, b.columns, T{0});
      for (std::int64_t k = 0; k < a.columns; ++k) {
        const T factor = *a.at(row, k);
        for (std::int64_t i = 0; factor != 0 && i < b.columns; ++i) sums[i] += factor * *b.at(k, i);
      }
    }
  });
}

template <class T>
struct Head : AttentionHead<T> {
  using AttentionHead<T>::query;
  using AttentionHead<T>::key;
  using AttentionHead<T>::value;
  using AttentionHead<T>::bias;
  using AttentionHead<T>::visible;
  using AttentionHead<T>::is_causal;
  using AttentionHead<T>::scale;
  using AttentionHead<T>::dropout;
  using AttentionHead<T>::first_score;
  using AttentionHead<T>::keys_before;
  using AttentionHead<T>::hides_keys;

  /// A causal tile computes half a square of scores in vain, which matters in a short sequence.
  std::int64_t tile_height() const {
    const std::int64_t limit =
        is_causal ? smaller(48 * (1 + (query.rows / 1024)), tile_queries) : tile_queries;
    return even_part_size(query.rows, limit, 2);
  }

  std::int64_t tile_width() const { return smaller(key.rows, tile_keys); }

  /// Copies the queries from `top` into `room`, scaled, since unscaled dot products could overflow.
  Block<T> scaled_queries(std::int64_t top, std::int64_t height, T* room) const {
    const Block<T> part = query.part(top, 0, height, query.columns);
    vectorized([=, factor = scale] {
      for (std::int64_t row = 0; row < part.rows; ++row) {
        update(room + (row * part.columns), part.at(row, 0), part.column_stride, part.columns,
               [=](T /*old*/, T x) DEVSEL_INLINE_LAMBDA { return x * factor; });
      }
    });
    return {room, part.rows, part.columns, part.columns, 1};
  }

  /// As in decoding. Then the keys and the values are read in place, with no packing.
  bool has_few_queries() const { return query.rows <= dot_rows; }

  /// For an output of any row stride. Both passes take their scores from this, or from the same
  /// tiles, since the backward one subtracts the forward one's peak from them.
  void multiply(const Product<T>& product) const {
    if (has_few_queries() && product.b.columns > 1) return multiply_matrices(product);
    multiply_floats(GemmMethod::blocked, gemm_kernels_for<T>(active_isa()), product);
  }

  /// out = weights x b, where a weight that a mask or dropout has made zero has no effect.
  void multiply_weights(const Block<T>& weights, const Block<T>& b, T* out) const {
    const Product<T> product{weights, b, nullptr, out, b.columns};
    multiply_matrices(product);
    if (hides_keys()) skip_zero_terms(product);
  }

  /// Adds the bias to `count` scores of one query, and sets those of hidden keys to -infinity.
  DEVSEL_ALWAYS_INLINE void mask(T* scores, std::int64_t row, std::int64_t left,
                                 std::int64_t count) const {
    constexpr T hidden = -math::infinity<T>;
    if (is_causal) {
      for (std::int64_t i = larger(row + 1 - left, 0); i < count; ++i) scores[i] = hidden;
    } else if (bias.data != nullptr) {
      update(scores, bias.at(row, left), bias.column_stride, count,
             [](T score, T term) DEVSEL_INLINE_LAMBDA {
               return math::select(term == -math::infinity<T>, term, score + term);
             });
    } else if (visible.data != nullptr) {
      // Read as bytes, since GCC does not vectorise loads of bool.
      const auto* flags = reinterpret_cast<const std::uint8_t*>(visible.at(row, left));
      update(scores, flags, visible.column_stride, count,
             [](T score, std::uint8_t flag) DEVSEL_INLINE_LAMBDA {
               return math::select(flag != 0, score, -math::infinity<T>);
             });
    }
  }

  /// Applies dropout to `count` weights of one query, or to their gradients.
  DEVSEL_ALWAYS_INLINE void drop(T* weights, std::int64_t row, std::int64_t left,
                                 std::int64_t count) const {
    const std::int64_t first = first_score + (row * key.rows) + left;
    DEVSEL_VECTOR_LOOP
    for (std::int64_t i = 0; i < count; ++i) weights[i] = dropout(weights[i], first + i);
  }

 private:
  template <class Term, class Rule>
  DEVSEL_ALWAYS_INLINE static void update(T* scores, const Term* terms, std::int64_t stride,
                                          std::int64_t count, Rule rule) {
    if (stride == 1) {
      DEVSEL_VECTOR_LOOP
      for (std::int64_t i = 0; i < count; ++i) scores[i] = rule(scores[i], terms[i]);
    } else {
      for (std::int64_t i = 0; i < count; ++i) scores[i] = rule(scores[i], terms[i * stride]);
    }
  }
};

}  // namespace devsel::detail::cpu
