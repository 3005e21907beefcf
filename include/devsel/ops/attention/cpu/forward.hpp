#pragma once

#include <cstdint>

#include <devsel/backend/cpu/loops/exponentials.hpp>
#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/attention/cpu/head.hpp>

namespace devsel::detail {

template <class T>
struct Attend {
  T* out;     ///< Contiguous.
  T* scales;  ///< A RowScale for each row of `out`, or null.
  cpu::Head<T> first;
  cpu::HeadWalk heads;
};

namespace cpu {

/// The softmax of a row that arrives in pieces (Milakov and Gimelshein, 2018).
template <class T>
struct RunningSoftmax {
  T peak = -math::infinity<T>;
  double total = 0;
  T kept = 0;  ///< The weight of all the earlier pieces together.

  DEVSEL_ALWAYS_INLINE RowScale<T> scale() const {
    return {peak == -math::infinity<T> ? 0 : peak, total == 0 ? 0 : static_cast<T>(1 / total)};
  }

  /// Turns the next scores into their weights among all the scores so far.
  DEVSEL_ALWAYS_INLINE void add(T* scores, std::int64_t count) {
    const T old_peak = peak;
    const T own_peak = max_of(scores, count);
    if (own_peak > peak) peak = own_peak;

    const T origin = scale().peak;
    const double earlier = total * exp_non_positive(old_peak - origin);
    exponentiate(scores, scores, count, origin);
    // A tile is short enough to sum in T.
    total = earlier + fold(
                          count, T{0}, [=](std::int64_t i) { return scores[i]; },
                          [](T a, T b) { return a + b; });

    const T share = scale().share;
    kept = static_cast<T>(earlier * share);
    for (std::int64_t i = 0; i < count; ++i) scores[i] *= share;
  }
};

/// Computes the output of one tile's height of queries, from `top`.
template <class T>
void attend_from(const Head<T>& head, std::int64_t top, T* out, T* scales, T* room) {
  const std::int64_t width = head.value.columns;
  T* scores = room;
  T* term = scores + (head.tile_height() * head.tile_width());
  const Block<T> queries = head.scaled_queries(top, term + (head.tile_height() * width));

  RunningSoftmax<T> rows[tile_queries];
  const std::int64_t keys = head.keys_before(top + queries.rows);
  for (std::int64_t left = 0; left < keys; left += tile_keys) {
    const std::int64_t count = smaller(tile_keys, keys - left);
    multiply_matrices(Product<T>{queries,
                                 head.key.part(left, 0, count, queries.columns).transposed(),
                                 nullptr, scores, count});

    vectorized([=, &rows] {
      for (std::int64_t row = 0; row < queries.rows; ++row) {
        T* own = scores + (row * count);
        head.mask(own, top + row, left, count);
        rows[row].add(own, count);
        if (head.dropout.drops()) head.drop(own, top + row, left, count);
      }
    });

    head.multiply_weights({scores, queries.rows, count, count, 1},
                          head.value.part(left, 0, count, width), left == 0 ? out : term);
    if (left == 0) continue;

    vectorized([=, &rows] {
      for (std::int64_t row = 0; row < queries.rows; ++row) {
        const T kept = rows[row].kept;
        DEVSEL_VECTOR_LOOP
        for (std::int64_t i = row * width; i < (row + 1) * width; ++i) {
          out[i] = math::select(kept == 0, T{0}, out[i] * kept) + term[i];
        }
      }
    });
  }

  for (std::int64_t row = 0; scales != nullptr && row < queries.rows; ++row) {
    scales[2 * row] = rows[row].scale().peak;
    scales[(2 * row) + 1] = rows[row].scale().share;
  }
}

}  // namespace cpu

template <class T>
void run_on_cpu(const Attend<T>& attend) {
  const cpu::Head<T>& first = attend.first;
  const std::int64_t height = first.tile_height();
  const std::int64_t parts = divide_up(first.query.rows, height);
  const std::int64_t grain = cpu::grain_for(8 * height * (first.key.rows + first.query.columns));

  cpu::parallel_for(attend.heads.count * parts, grain, [&](std::int64_t begin, std::int64_t end) {
    const cpu::Scratch<T> room{height *
                               (first.tile_width() + first.value.columns + first.query.columns)};
    for (std::int64_t i = begin; i < end; ++i) {
      cpu::HeadPlace place;
      attend.heads.locate(i / parts, place.offsets);

      // Early and late queries alternate, since causal attention gives the late ones more work.
      const std::int64_t turn = i % parts;
      const std::int64_t top = (turn % 2 == 0 ? turn / 2 : parts - 1 - (turn / 2)) * height;
      const std::int64_t row = (place.offsets[cpu::HeadPlace::head] * first.query.rows) + top;
      cpu::attend_from(first.at(place), top, attend.out + (row * first.value.columns),
                       attend.scales == nullptr ? nullptr : attend.scales + (2 * row), room.data());
    }
  });
}

}  // namespace devsel::detail
