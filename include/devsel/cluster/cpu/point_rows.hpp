#pragma once

// Kernels that combine a block of points (see point_block.hpp) with row-major data.

#include <cstdint>

#include <devsel/backend/cpu/simd/shuffle.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/cluster/cpu/point_block.hpp>

namespace devsel::detail::cpu {

/// A row for each point of a block.
template <class T>
using BlockRows = const T * [block_points<T>];

/// The kernels that transpose are memory-bound, so the narrowest vectors are enough on every CPU.
template <class T>
using Narrow = Simd<T, 16>;

/// Transposes one row for each vector lane, and calls `use(f, column)` for each feature f.
template <class T, class Use>
DEVSEL_ALWAYS_INLINE void for_each_column(const T* const* rows, std::int64_t features, Use use) {
  constexpr int lanes = Narrow<T>::lanes;
  typename Narrow<T>::Vector square[lanes];

  std::int64_t f = 0;
  for (; f + lanes <= features; f += lanes) {
    DEVSEL_UNROLL
    for (int i = 0; i < lanes; ++i) Narrow<T>::load(square[i], rows[i] + f);
    Shuffles<Narrow<T>>::transpose(square);
    DEVSEL_UNROLL
    for (int i = 0; i < lanes; ++i) use(f + i, square[i]);
  }
  for (; f < features; ++f) {
    typename Narrow<T>::Vector column{};
    DEVSEL_UNROLL
    for (int i = 0; i < lanes; ++i) column[i] = rows[i][f];
    use(f, column);
  }
}

/// The kernels that transpose access a block in strides that the hardware prefetcher does not
/// predict, so each step prefetches a part of the next block.
template <class T>
DEVSEL_ALWAYS_INLINE void prefetch_next_block(const T* next_block, int p, std::int64_t f,
                                              std::int64_t features) {
  __builtin_prefetch(next_block + (p * features) + (f * Narrow<T>::lanes), 0, 2);
}

/// Sets each point to its row minus `origin`, and returns the sum of the squared coordinates.
template <class T>
double fill_block(T* block, const T* next_block, const BlockRows<T>& rows, const T* origin,
                  std::int64_t features) {
  double total = 0;
  for (int p = 0; p < block_points<T>; p += Narrow<T>::lanes) {
    typename Narrow<T>::Vector squares{};
    for_each_column(rows + p, features, [&](std::int64_t f, const auto& column) {
      prefetch_next_block(next_block, p, f, features);
      const auto x = column - origin[f];
      Narrow<T>::store(block + p + (f * block_points<T>), x);
      squares += x * x;
    });
    for (int i = 0; i < Narrow<T>::lanes; ++i) total += squares[i];
  }
  return total;
}

/// Writes each point's squared distance from its row.
template <class T>
void distances_from_rows(T* out, const T* block, const T* next_block, const BlockRows<T>& rows,
                         std::int64_t features) {
  for (int p = 0; p < block_points<T>; p += Narrow<T>::lanes) {
    typename Narrow<T>::Vector total{};
    for_each_column(rows + p, features, [&](std::int64_t f, const auto& column) {
      prefetch_next_block(next_block, p, f, features);
      typename Narrow<T>::Vector x;
      Narrow<T>::load(x, block + p + (f * block_points<T>));
      total += (x - column) * (x - column);
    });
    Narrow<T>::store(out + p, total);
  }
}

/// Writes each point's squared distance from the one `row`.
template <class T>
void distances_from_row(Isa isa, T* out, const T* block, const T* row, std::int64_t features) {
  constexpr int width = block_points<T>;
  vectorized(isa, [=] {
    T totals[width] = {};
    for (std::int64_t f = 0; f < features; ++f) {
      const T* x = block + (f * width);
      for (int p = 0; p < width; ++p) totals[p] += (x[p] - row[f]) * (x[p] - row[f]);
    }
    for (int p = 0; p < width; ++p) out[p] = totals[p];
  });
}

/// Subtracts a block's point from one row of sums, and adds it to another.
template <class T>
DEVSEL_ALWAYS_INLINE void move_point(const T* point, double* from, double* to,
                                     std::int64_t features) {
  // Vectorised explicitly, since GCC does not vectorise loads that are this far apart.
  using Sums = Simd<double, 32>;
  constexpr std::int64_t step = block_points<T>;

  std::int64_t f = 0;
  for (; f + Sums::lanes <= features; f += Sums::lanes) {
    const T* x = point + (f * step);
    const Sums::Vector values = {x[0], x[step], x[2 * step], x[3 * step]};
    Sums::Vector sums;
    Sums::load(sums, from + f);
    Sums::store(from + f, sums - values);
    Sums::load(sums, to + f);
    Sums::store(to + f, sums + values);
  }
  for (; f < features; ++f) {
    from[f] -= point[f * step];
    to[f] += point[f * step];
  }
}

/// Points whose label has changed leave one cluster's totals, and join another's.
template <class T>
struct Relabel {
  LaneIndex<T>* labels;
  const LaneIndex<T>* new_labels;
  const T* block;
  double* sums;  ///< [clusters, features].
  std::int64_t* counts;
  std::int64_t points;
  std::int64_t features;
};

template <class T>
void relabel(Isa isa, const Relabel<T>& task) {
  vectorized(isa, [task] {
    // A branch on whether a point moves would be unpredictable, so the list is built without one.
    int movers[block_points<T>];
    int listed = 0;
    for (int p = 0; p < task.points; ++p) {
      movers[listed] = p;
      listed += task.labels[p] != task.new_labels[p] ? 1 : 0;
    }

    for (const int* p = movers; p != movers + listed; ++p) {
      move_point(task.block + *p, task.sums + (task.labels[*p] * task.features),
                 task.sums + (task.new_labels[*p] * task.features), task.features);
      --task.counts[task.labels[*p]];
      ++task.counts[task.new_labels[*p]];
      task.labels[*p] = task.new_labels[*p];
    }
  });
}

}  // namespace devsel::detail::cpu
