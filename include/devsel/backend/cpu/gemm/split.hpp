#pragma once

#include <cstddef>
#include <cstdint>

#include <devsel/backend/cpu/block.hpp>
#include <devsel/backend/cpu/gemm/tile.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/backend/cpu/threads/thread_pool.hpp>

namespace devsel::detail::cpu {

/// A rectangle of one matrix of the output.
struct GemmPiece {
  std::int64_t matrix;
  std::int64_t top;
  std::int64_t left;
  std::int64_t rows;
  std::int64_t columns;
};

/// Splits a batch of products into pieces for the threads. The depth (k) is never split, since the
/// order of each sum would then depend on the number of threads.
class GemmSplit {
 public:
  GemmSplit(std::int64_t batch, std::int64_t m, std::int64_t n, std::int64_t k,
            std::size_t element_size)
      : batch_{batch}, m_{m}, n_{n}, rows_{m}, columns_{n} {
    const double each = cost(m, n) * static_cast<double>(k + 1) * static_cast<double>(element_size);
    if (each < min_cost_per_thread) grain_ = static_cast<std::int64_t>(min_cost_per_thread / each);
    if (each < 2 * min_cost_per_thread) return;

    // A long batch keeps the threads evenly busy with whole matrices.
    const std::int64_t threads = ThreadPool::instance().is_busy() ? 1 : get_num_threads();
    if (batch % threads == 0 || batch >= 8 * threads) return;

    const double affordable = each / min_cost_per_thread;
    const std::int64_t wanted = threads % batch == 0 ? threads / batch : threads;
    cut(affordable < static_cast<double>(wanted) ? static_cast<std::int64_t>(affordable) : wanted);
  }

  std::int64_t pieces() const { return batch_ * row_parts_ * column_parts_; }

  /// The fewest pieces that are worth giving to a thread.
  std::int64_t grain() const { return grain_; }

  GemmPiece piece(std::int64_t index) const {
    if (row_parts_ * column_parts_ == 1) return {index, 0, 0, m_, n_};

    const std::int64_t left = index % column_parts_ * columns_;
    const std::int64_t top = index / column_parts_ % row_parts_ * rows_;
    return {index / column_parts_ / row_parts_, top, left, smaller(rows_, m_ - top),
            smaller(columns_, n_ - left)};
  }

 private:
  /// In multiply-adds times bytes per element. This is about two microseconds, several times the
  /// cost of handing work to a thread.
  static constexpr double min_cost_per_thread = 1e6;

  /// The lanes in the widest vector. Splitting only at multiples of this means that an element is
  /// computed by the same kernel loop for any split.
  static constexpr std::int64_t unit = 16;

  /// The cost of one step of the depth, in multiply-adds. Fetching and packing an element takes as
  /// long as 4 of them for A, and 8 for B.
  static double cost(std::int64_t rows, std::int64_t columns) {
    return static_cast<double>(rows * columns + 4 * rows + 8 * columns);
  }

  /// Finds the grid of at most `parts` pieces whose largest piece costs least.
  void cut(std::int64_t parts) {
    const std::int64_t row_unit = n_ == 1 ? unit : tile_rows;
    for (std::int64_t across = 1; across <= parts; ++across) {
      const std::int64_t rows = smaller(m_, divide_up(m_, parts / across * row_unit) * row_unit);
      const std::int64_t columns = smaller(n_, divide_up(n_, across * unit) * unit);
      if (cost(rows, columns) >= cost(rows_, columns_)) continue;
      rows_ = rows;
      columns_ = columns;
    }
    row_parts_ = divide_up(m_, rows_);
    column_parts_ = divide_up(n_, columns_);
  }

  std::int64_t batch_;
  std::int64_t m_;
  std::int64_t n_;
  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t row_parts_ = 1;
  std::int64_t column_parts_ = 1;
  std::int64_t grain_ = 1;
};

}  // namespace devsel::detail::cpu
