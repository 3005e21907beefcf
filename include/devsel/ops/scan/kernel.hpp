#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/backend/common/grid.hpp>
#include <devsel/backend/common/op_list.hpp>

namespace devsel::detail {

/// The types that sums are held in.
template <class T>
concept Accumulator = std::same_as<T, double> || std::same_as<T, std::int64_t>;

/// Replaces each row of a contiguous matrix with its running sums, from either end.
template <Accumulator T>
struct RunningSum {
  T* data;
  std::int64_t rows;
  std::int64_t length;
  bool from_end;
};

/// Replaces each row of a contiguous matrix with its running products. One thread takes a whole
/// row, since a parallel scan could overflow in a part that follows a zero.
template <Accumulator T>
struct RunningProduct {
  Grid grid;
  T* data;
  std::int64_t length;

  DEVSEL_HOST_DEVICE void compute(std::int64_t row, std::int64_t /*column*/) const {
    T product = 1;
    for (std::int64_t i = row * length; i < (row + 1) * length; ++i) {
      product = Mul{}(product, data[i]);
      data[i] = product;
    }
  }
};

/// Replaces the gradient of the running products with that of their factors, without dividing.
template <std::same_as<double> T>
struct RunningProductGradient {
  Grid grid;
  T* grad;
  const T* factors;
  std::int64_t length;

  DEVSEL_HOST_DEVICE void compute(std::int64_t row, std::int64_t /*column*/) const {
    const std::int64_t first = row * length;
    const std::int64_t end = first + length;

    T after = 0;
    for (std::int64_t i = end - 1; i >= first; --i) {
      grad[i] += after;
      after = times(grad[i], factors[i]);
    }

    T before = 1;
    for (std::int64_t i = first; i < end; ++i) {
      grad[i] = times(grad[i], before);
      before = times(before, factors[i]);
    }
  }

 private:
  /// Zero cancels even a product that has overflowed.
  DEVSEL_HOST_DEVICE static T times(T a, T b) { return a == 0 || b == 0 ? 0 : a * b; }
};

using ScanKernels = TypedOps<RunningSum, RunningProduct, RunningProductGradient>;

}  // namespace devsel::detail
