#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <devsel/backend/common/grid.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/core/dtype.hpp>

namespace devsel::detail {

/// For each row of a contiguous matrix, the indices of the first `kept` elements in sorted order.
/// Equal elements keep their order, and NaN counts as the greatest.
template <Element T>
struct Argsort {
  std::int64_t* out;  ///< [rows, kept]
  const T* in;        ///< [rows, length]
  std::int64_t rows;
  std::int64_t length;
  std::int64_t kept;
  bool descending;
};

template <class T>
using SortKey = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

/// Maps `x` to an unsigned integer whose ascending order is the order wanted, so that one sort
/// serves every type.
template <Element T>
DEVSEL_HOST_DEVICE SortKey<T> sort_key(T x, bool descending) {
  using Key = SortKey<T>;
  constexpr Key sign = Key{1} << ((8 * sizeof(Key)) - 1);

  Key key = 0;
  if constexpr (FloatingPoint<T>) {
    // A float's bits are a sign and a magnitude. +0 and -0 both map to `sign`, so they compare
    // equal.
    __builtin_memcpy(&key, &x, sizeof(key));
    const Key magnitude = key & ~sign;
    key = x < 0 ? sign - magnitude : sign + magnitude;
    if (math::is_nan(x)) key = math::highest<Key>;
  } else {
    key = static_cast<Key>(x) ^ sign;
  }
  return key ^ (Key{0} - descending);  // GCC does not vectorise a select here.
}

/// A binary search for each value, in its own row of `sorted`. Every operand is contiguous.
template <Number T>
struct SearchSorted {
  Grid grid;
  std::int64_t* out;
  const T* sorted;
  const T* values;
  std::int64_t length;
  std::int64_t values_per_row;
  bool right;

  DEVSEL_HOST_DEVICE void compute(std::int64_t i, std::int64_t /*column*/) const {
    const T* row = sorted + (i / values_per_row * length);
    const SortKey<T> key = sort_key(values[i], false);
    std::int64_t low = 0;
    for (std::int64_t high = length; low < high;) {
      const std::int64_t middle = low + ((high - low) / 2);
      const SortKey<T> other = sort_key(row[middle], false);
      const bool goes_after = right ? other <= key : other < key;
      low = math::select(goes_after, middle + 1, low);
      high = math::select(goes_after, high, middle);
    }
    out[i] = low;
  }
};

using SortKernels = TypedOps<Argsort, SearchSorted>;

}  // namespace devsel::detail
