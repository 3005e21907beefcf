#pragma once

#include <concepts>
#include <optional>
#include <type_traits>

#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail {

/// A number, a tensor, or nothing: `std::nullopt` or `{}`.
template <class T>
struct ClampBound {
  /// A plain optional<T> would wrap or truncate what an integer T cannot hold.
  using Scalar = std::optional<std::conditional_t<std::integral<T>, Integer, compute_t<T>>>;

  ClampBound() = default;

  template <std::convertible_to<Scalar> Value>
  ClampBound(const Value& value) : scalar(value) {}

  template <class U>
    requires SameType<T, U>
  ClampBound(const Tensor<U>& values) : tensor{values} {}

  bool is_given() const { return scalar.has_value() || tensor.defined(); }

  Scalar scalar;
  Tensor<T> tensor;
};

/// A bound takes no part in deducing T.
template <class T>
using Bound = std::type_identity_t<ClampBound<T>>;

template <Number T>
Tensor<T> clamped(const char* op, const Tensor<T>& x, const Bound<T>& min, const Bound<T>& max);

}  // namespace detail

/// Limits each element to [min, max]. Each bound is a number, a tensor that broadcasts with `x`, or
/// std::nullopt. Where min > max, the result is max.
template <Number T>
Tensor<T> clamp(const Tensor<T>& x, const detail::Bound<T>& min, const detail::Bound<T>& max = {}) {
  return detail::clamped("clamp", x, min, max);
}

template <Number T>
Tensor<T> clamp_min(const Tensor<T>& x, const detail::Bound<T>& min) {
  return detail::clamped("clamp_min", x, min, {});
}

template <Number T>
Tensor<T> clamp_max(const Tensor<T>& x, const detail::Bound<T>& max) {
  return detail::clamped("clamp_max", x, {}, max);
}

/// Changes `x` in place, and returns it.
template <Number T>
Tensor<T> clamp_(const Tensor<T>& x, const detail::Bound<T>& min, const detail::Bound<T>& max = {});

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/comparison/clamp-inl.hpp>
#endif
