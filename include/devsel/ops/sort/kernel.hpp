#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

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

using SortKernels = TypedOps<Argsort>;

}  // namespace devsel::detail
