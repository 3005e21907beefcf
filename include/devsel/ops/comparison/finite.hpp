#pragma once

#include <optional>

#include <devsel/backend/common/math.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>

// Finding and replacing the values that are not finite. Integers have none.

namespace devsel {

template <Element T>
Tensor<bool> isinf(const Tensor<T>& x) {
  if constexpr (FloatingPoint<T>) {
    return (x == detail::math::infinity<T>) | (x == -detail::math::infinity<T>);
  } else {
    return isnan(x);
  }
}

template <Element T>
Tensor<bool> isfinite(const Tensor<T>& x) {
  if constexpr (FloatingPoint<T>) {
    return (x >= detail::math::lowest<T>)&(x <= detail::math::highest<T>);
  } else {
    return !isnan(x);
  }
}

struct NanToNumOptions {
  double nan = 0;
  std::optional<double> posinf = std::nullopt;  ///< By default, the greatest finite value.
  std::optional<double> neginf = std::nullopt;  ///< By default, the least.
};

/// An element that is replaced gets no gradient.
template <Element T>
Tensor<T> nan_to_num(const Tensor<T>& x, [[maybe_unused]] const NanToNumOptions& options = {}) {
  if constexpr (FloatingPoint<T>) {
    namespace math = detail::math;
    Tensor<T> out = where(isnan(x), options.nan, x);
    out = where(x == math::infinity<T>, options.posinf.value_or(math::highest<T>), out);
    return where(x == -math::infinity<T>, options.neginf.value_or(math::lowest<T>), out);
  } else {
    return x.clone();
  }
}

}  // namespace devsel
