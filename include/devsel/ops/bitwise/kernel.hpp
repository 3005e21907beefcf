#pragma once

#include <concepts>
#include <type_traits>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/backend/common/map.hpp>
#include <devsel/backend/common/op_list.hpp>

namespace devsel::detail {

/// And, or and exclusive or. They are limited by memory, so one kernel serves all three.
struct CombineBits {
  bool if_both;  ///< The result's bit where both operands have theirs set.
  bool if_one;   ///< And where exactly one has.

  template <std::integral T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    const auto both = wrapping(a) & wrapping(b) & -wrapping(static_cast<T>(if_both));
    const auto one = (wrapping(a) ^ wrapping(b)) & -wrapping(static_cast<T>(if_one));
    return static_cast<T>(both | one);
  }
};

/// A count that is negative or too large shifts out every bit, as in PyTorch.
struct ShiftBits {
  bool to_left;

  template <Number T>
    requires std::integral<T>
  DEVSEL_HOST_DEVICE T operator()(T x, T count) const {
    constexpr T last = (8 * sizeof(T)) - 1;
    const bool is_too_far = wrapping(count) > wrapping(last);
    const T places = math::select(is_too_far, last, count);

    const auto shifted =
        math::select(to_left, static_cast<T>(wrapping(x) << places), static_cast<T>(x >> places));
    const bool keeps_sign = std::is_signed_v<T> && !to_left;
    return math::select(is_too_far && !keeps_sign, T{0}, shifted);
  }
};

using BitwiseKernels = FunctorOps<Map, CombineBits, ShiftBits>;

}  // namespace devsel::detail
