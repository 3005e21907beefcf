#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include <devsel/backend/cpu/gemm/gemm.hpp>

namespace devsel::test::gemm_problem {

enum class Order { row_major, column_major, padded_rows, scattered, one_row, one_column };

struct Sizes {
  std::int64_t m;
  std::int64_t k;
  std::int64_t n;
  std::int64_t batch = 1;
};

/// Random matrices in an allocation that ends at their last element, so that AddressSanitizer
/// catches a read past it.
template <class T>
class Operand {
 public:
  Operand(std::int64_t batch, std::int64_t rows, std::int64_t columns, Order order, unsigned seed) {
    switch (order) {
      case Order::row_major: view = {nullptr, rows * columns, columns, 1}; break;
      case Order::column_major: view = {nullptr, rows * columns, 1, rows}; break;
      case Order::padded_rows: view = {nullptr, rows * (columns + 3) + 1, columns + 3, 1}; break;
      case Order::scattered: view = {nullptr, 2 * rows * columns, 2 * columns, 2}; break;
      case Order::one_row: view = {nullptr, columns, 0, 1}; break;
      case Order::one_column: view = {nullptr, rows, 1, 0}; break;
    }
    if (batch * rows * columns == 0) return;

    std::mt19937 random{seed};
    std::uniform_real_distribution<T> distribution{-1, 1};
    values_.resize(static_cast<std::size_t>(offset(batch - 1, rows - 1, columns - 1) + 1));
    for (T& value : values_) value = distribution(random);
    view.data = values_.data();
  }

  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;

  T& operator()(std::int64_t matrix, std::int64_t row, std::int64_t column) {
    return values_[static_cast<std::size_t>(offset(matrix, row, column))];
  }

  detail::Matrices<T> view{};

 private:
  std::int64_t offset(std::int64_t matrix, std::int64_t row, std::int64_t column) const {
    return matrix * view.batch_stride + row * view.row_stride + column * view.column_stride;
  }

  std::vector<T> values_;
};

/// A product, with the means to compute it and to judge the result.
template <class T>
struct Problem {
  explicit Problem(Sizes of, Order a_order = Order::row_major, Order b_order = Order::row_major)
      : sizes{of},
        a{of.batch, of.m, of.k, a_order, 1},
        b{of.batch, of.k, of.n, b_order, 2},
        bias{1, 1, of.n, Order::row_major, 3} {}

  /// The output starts as NaN, so an element that is read first, or never written, stays NaN.
  std::vector<T> solve(detail::cpu::Isa isa) const {
    const auto [m, k, n, batch] = sizes;
    std::vector<T> out(static_cast<std::size_t>(batch * m * n),
                       std::numeric_limits<T>::quiet_NaN());
    const T* bias_data = has_bias ? bias.view.data : nullptr;
    detail::cpu::multiply(detail::Gemm<T>{batch, m, n, k, a.view, b.view, bias_data, out.data()},
                          isa);
    return out;
  }

  /// The elements that differ from the textbook sum by more than rounding explains.
  std::int64_t count_wrong(const std::vector<T>& out) {
    if (expected_.empty()) compute_expected();

    std::int64_t wrong = 0;
    for (std::size_t i = 0; i < expected_.size(); ++i) {
      const bool is_close = std::abs(out[i] - expected_[i].value) <= expected_[i].tolerance;
      if (!is_close) ++wrong;
    }
    return wrong;
  }

  Sizes sizes;
  Operand<T> a;
  Operand<T> b;
  Operand<T> bias;
  bool has_bias = true;

 private:
  struct Expected {
    long double value;
    long double tolerance;
  };

  void compute_expected() {
    // A term meets at most k + 1 roundings, whatever the order of the sum.
    const long double relative_bound =
        static_cast<long double>(sizes.k + 2) * std::numeric_limits<T>::epsilon() / 2;

    for (std::int64_t matrix = 0; matrix < sizes.batch; ++matrix) {
      for (std::int64_t row = 0; row < sizes.m; ++row) {
        for (std::int64_t column = 0; column < sizes.n; ++column) {
          long double sum = has_bias ? bias(0, 0, column) : 0;
          long double magnitude = std::abs(sum);
          for (std::int64_t step = 0; step < sizes.k; ++step) {
            const long double term =
                static_cast<long double>(a(matrix, row, step)) * b(matrix, step, column);
            sum += term;
            magnitude += std::abs(term);
          }
          expected_.push_back({sum, relative_bound * magnitude});
        }
      }
    }
  }

  std::vector<Expected> expected_;
};

}  // namespace devsel::test::gemm_problem
