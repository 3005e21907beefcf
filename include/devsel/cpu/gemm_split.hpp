#pragma once

#include <cstddef>
#include <cstdint>

#include <devsel/cpu/block.hpp>
#include <devsel/cpu/gemm_tile.hpp>
#include <devsel/cpu/parallel.hpp>

namespace devsel::detail::cpu {

/// A rectangle of one matrix of the output.
struct GemmPiece {
  std::int64_t matrix;
  std::int64_t top;
  std::int64_t left;
  std::int64_t rows;
  std::int64_t columns;
};

/// Cuts a batch of products into pieces for the threads. The depth is never cut, since the order
/// of each sum would then depend on their number.
class GemmSplit {
 public:
  GemmSplit(std::int64_t batch, std::int64_t m, std::int64_t n, std::int64_t k,
            std::size_t element_size)
      : batch_{batch}, m_{m}, n_{n}, rows_{m}, columns_{n} {
    const double each = cost(m, n) * static_cast<double>(k + 1) * static_cast<double>(element_size);
    if (each < cost_worth_a_thread) grain_ = static_cast<std::int64_t>(cost_worth_a_thread / each);
    if (each < 2 * cost_worth_a_thread) return;

    // A long batch keeps the threads evenly busy with whole matrices.
    const std::int64_t threads = ThreadPool::instance().is_busy() ? 1 : get_num_threads();
    if (batch % threads == 0 || batch >= 8 * threads) return;

    const double affordable = each / cost_worth_a_thread;
    const std::int64_t wanted = threads % batch == 0 ? threads / batch : threads;
    cut(affordable < static_cast<double>(wanted) ? static_cast<std::int64_t>(affordable) : wanted);
  }

  std::int64_t pieces() const { return batch_ * row_parts_ * column_parts_; }

  /// The fewest pieces that are worth a thread.
  std::int64_t grain() const { return grain_; }

  GemmPiece piece(std::int64_t index) const {
    if (row_parts_ * column_parts_ == 1) return {index, 0, 0, m_, n_};

    const std::int64_t left = index % column_parts_ * columns_;
    const std::int64_t top = index / column_parts_ % row_parts_ * rows_;
    return {index / column_parts_ / row_parts_, top, left, smaller(rows_, m_ - top),
            smaller(columns_, n_ - left)};
  }

 private:
  /// In multiply-adds times bytes per element. About two microseconds: several hand-overs.
  static constexpr double cost_worth_a_thread = 1e6;

  /// The widest vector. Cutting only at its multiples keeps an element in the same kernel loop.
  static constexpr std::int64_t unit = 16;

  /// The multiply-adds for one step of the depth, counting as many for fetching and packing an
  /// element of A or B as take the same time.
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
