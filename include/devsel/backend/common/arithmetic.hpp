#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <devsel/backend/common/math.hpp>
#include <devsel/core/dtype.hpp>

// Arithmetic functors that the kernels of several families of ops share.

namespace devsel::detail {

/// The value in a type whose overflow is defined: integers become unsigned, and so wrap.
template <class T>
DEVSEL_HOST_DEVICE auto wrapping(T x) {
  if constexpr (FloatingPoint<T>) {
    return x;
  } else {
    return static_cast<std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>>(x);
  }
}

struct Add {
  template <Element T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    return static_cast<T>(wrapping(a) + wrapping(b));
  }
};

struct Mul {
  template <Element T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    const auto product = wrapping(a) * wrapping(b);
    return static_cast<T>(product);
  }
};

/// Maximum and Minimum both propagate NaN.
struct Maximum {
  template <Element T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    return math::select(math::is_nan(a), a, math::select(a > b, a, b));
  }
};

struct Minimum {
  template <Element T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    return math::select(math::is_nan(a), a, math::select(a < b, a, b));
  }
};

}  // namespace devsel::detail
