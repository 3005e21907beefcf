#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/ops/reduction/extremes.hpp>

// Sorting and top-k. NaN counts as the greatest value, and equal elements keep their order.

namespace devsel {

/// The indices that sort `x` along `dim`.
template <Element T>
Tensor<std::int64_t> argsort(const Tensor<T>& x, std::int64_t dim = -1, bool descending = false);

/// Sorts `x` along `dim`. The sort is always stable.
template <Element T>
ValuesAndIndices<T> sort(const Tensor<T>& x, std::int64_t dim = -1, bool descending = false);

/// The `k` greatest elements along `dim`, or the least unless `largest`. They are always sorted.
template <Element T>
ValuesAndIndices<T> topk(const Tensor<T>& x, std::int64_t k, std::int64_t dim = -1,
                         bool largest = true);

/// 0 to n - 1 in a random order. One seed gives the same order on every device.
template <std::signed_integral T = std::int64_t>
Tensor<T> randperm(std::int64_t n, Device device = get_default_device());

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/sort/sort-inl.hpp>
#endif
