#pragma once

#include <devsel/backend/common/map.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>

namespace devsel::detail {

/// It starts from the nearer end, so that weights of 0 and 1 give the ends exactly.
struct Lerp {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T start, T end, T weight) const {
    const bool is_near_start = math::abs(weight) < T{0.5};
    const T step = math::select(is_near_start, weight, weight - 1);
    return math::select(is_near_start, start, end) + (step * (end - start));
  }
};

struct AddScaledProduct {
  double scale;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x, T a, T b) const {
    return x + (static_cast<T>(scale) * a * b);
  }
};

struct AddScaledQuotient {
  double scale;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x, T a, T b) const {
    return x + (static_cast<T>(scale) * a / b);
  }
};

using TernaryKernels = FunctorOps<Map, Lerp, AddScaledProduct, AddScaledQuotient>;

}  // namespace devsel::detail
