#pragma once

// Fused attention for inference. The scores of a few queries are computed, normalised and used
// while they are in the cache, and the operands are read in place through their strides.

#include <algorithm>
#include <cstdint>

#include <devsel/backend/common/walk.hpp>
#include <devsel/backend/cpu/block.hpp>
#include <devsel/backend/cpu/gemm/method.hpp>
#include <devsel/backend/cpu/loops/exponentials.hpp>
#include <devsel/backend/cpu/loops/fold.hpp>
#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>

namespace devsel::detail {

/// No size may be zero. Each Block is the first head's matrix, and `heads` locates the others.
template <class T>
struct Attention {
  T* out;               ///< Contiguous.
  cpu::Block<T> query;  ///< With contiguous rows.
  cpu::Block<T> key;
  cpu::Block<T> value;
  cpu::Block<T> bias;  ///< Added to the scores. Its rows are contiguous; its data may be null.
  Walk<4> heads;       ///< Each head's offsets into query, key, value and bias.
  T scale;
};

namespace cpu {

/// Turns one query's scores into attention weights: adds the bias, then takes the softmax.
template <class T>
DEVSEL_ALWAYS_INLINE void softmax_scores(T* scores, std::int64_t keys, const T* bias) {
  if (bias != nullptr) {
    DEVSEL_VECTOR_LOOP
    for (std::int64_t i = 0; i < keys; ++i) scores[i] += bias[i];
  }
  exponentiate(scores, scores, keys, max_of(scores, keys));
  const T share = 1 / static_cast<T>(sum_of(scores, keys));
  for (std::int64_t i = 0; i < keys; ++i) scores[i] *= share;
}

template <class T>
bool masks_all(const T* bias, std::int64_t keys) {
  return std::all_of(bias, bias + keys, [](T term) { return term == -math::infinity<T>; });
}

/// Computes up to `height` output rows of one head, starting at query `top`. `room` is scratch
/// memory for their scores and the scaled queries.
template <class T>
void attend(const Attention<T>& all, std::int64_t head, std::int64_t top, std::int64_t height,
            T* room) {
  std::int64_t offsets[4];
  all.heads.locate(head, offsets);
  const Block<T> query = all.query.shifted(offsets[0]).part(top, 0, height, all.query.columns);
  const Block<T> key = all.key.shifted(offsets[1]);
  const Block<T> value = all.value.shifted(offsets[2]);
  const T* bias = all.bias.data == nullptr ? nullptr : all.bias.shifted(offsets[3]).at(top, 0);

  // The queries are scaled first, since unscaled dot products could overflow.
  T* scores = room;
  T* scaled = room + (height * key.rows);
  vectorized([=, scale = all.scale] {
    for (std::int64_t row = 0; row < query.rows; ++row) {
      DEVSEL_VECTOR_LOOP
      for (std::int64_t i = 0; i < query.columns; ++i) {
        scaled[(row * query.columns) + i] = query.at(row, 0)[i] * scale;
      }
    }
  });

  const Block<T> queries{scaled, query.rows, query.columns, query.columns, 1};
  multiply_matrices(Product<T>{queries, key.transposed(), nullptr, scores, key.rows});
  vectorized([=, step = all.bias.row_stride] {
    for (std::int64_t row = 0; row < query.rows; ++row) {
      softmax_scores(scores + (row * key.rows), key.rows,
                     bias == nullptr ? bias : bias + (row * step));
    }
  });

  const Block<T> weights{scores, query.rows, key.rows, key.rows, 1};
  T* out = all.out + (((head * all.query.rows) + top) * value.columns);
  multiply_matrices(Product<T>{weights, value, nullptr, out, value.columns});

  for (std::int64_t row = 0; bias != nullptr && row < query.rows; ++row) {
    if (!masks_all(bias + (row * all.bias.row_stride), key.rows)) continue;
    std::fill_n(out + (row * value.columns), value.columns, T{0});
  }
}

}  // namespace cpu

template <class T>
void run_on_cpu(const Attention<T>& attention) {
  constexpr std::int64_t most_queries = 192;  // Amortises packing the keys and the values.
  const std::int64_t height = cpu::even_part_size(attention.query.rows, most_queries, 2);
  const std::int64_t parts = divide_up(attention.query.rows, height);
  const std::int64_t area = height * (attention.key.rows + attention.query.columns);

  cpu::parallel_for(attention.heads.count * parts, cpu::grain_for(8 * area),
                    [&](std::int64_t begin, std::int64_t end) {
                      const cpu::Scratch<T> room{area};
                      for (std::int64_t i = begin; i < end; ++i) {
                        cpu::attend(attention, i / parts, i % parts * height, height, room.data());
                      }
                    });
}

}  // namespace devsel::detail
