#pragma once

#include <cstdint>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/update.hpp>
#include <devsel/ops/common/apply.hpp>
#include <devsel/ops/comparison/clamp.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/kernel.hpp>

namespace devsel {
namespace detail {

/// The bounds as operands, which point into them. One that is absent limits nothing.
template <class T>
struct ClampLimits {
  Operand<T> low;
  Operand<T> high;

  ClampLimits(const char* op, const ClampBound<T>& min, const ClampBound<T>& max)
      : low{limit(op, min, FloatingPoint<T> ? -math::infinity<Wide<T>> : Wide<T>{math::lowest<T>})},
        high{limit(op, max,
                   FloatingPoint<T> ? math::infinity<Wide<T>> : Wide<T>{math::highest<T>})} {
    if (min.is_given() || max.is_given()) return;
    fail<Error>("{}: give at least one of min and max", op);
  }

 private:
  static Operand<T> limit(const char* op, const ClampBound<T>& bound, Wide<T> if_absent) {
    if (bound.tensor.defined()) return bound.tensor;
    return scalar_as<T>(op, bound.scalar ? static_cast<Wide<T>>(*bound.scalar) : if_absent);
  }
};

template <class T>
void record_clamp(const char* op, const Tensor<T>& out, const Tensor<T>& x,
                  const ClampLimits<T>& limits, bool has_max) {
  using elementwise::less;
  using elementwise::less_or_equal;
  const Saved values{x};
  const SavedOperand low{limits.low};
  const SavedOperand high{limits.high};

  const auto only = [op](const Tensor<T>& grad, const Tensor<bool>& mask) {
    return Tensor<T>{
        map_new(op, dtype_of<T>, Where{}, input<bool>(mask), input<T>(grad), input<T>(T{0}))};
  };
  const auto for_x = [=](const Tensor<T>& grad) {
    return only(grad, less_or_equal<T>(op, *low, *values) & less_or_equal<T>(op, *values, *high));
  };
  const auto for_min = [=](const Tensor<T>& grad) {
    const Tensor<bool> is_raised = less<T>(op, *values, *low);
    return only(grad, has_max ? is_raised & less<T>(op, *low, *high) : is_raised);
  };
  const auto for_max = [=](const Tensor<T>& grad) {
    return only(grad, less<T>(op, *high, *values) | less<T>(op, *high, *low));
  };
  record(op, out, wrt(x, for_x), wrt(limits.low.input(), for_min),
         wrt(limits.high.input(), for_max));
}

template <Number T>
Tensor<T> clamped(const char* op, const Tensor<T>& x, const Bound<T>& min, const Bound<T>& max) {
  const ClampLimits<T> limits{op, min, max};
  Tensor<T> out = min.is_given() ? apply<T>(op, Maximum{}, x, limits.low) : x;
  if (max.is_given()) out = apply<T>(op, Minimum{}, out, limits.high);

  if constexpr (FloatingPoint<T>) {
    if (needs_gradient(x, limits.low, limits.high))
      record_clamp(op, out, x, limits, max.is_given());
  }
  return out;
}

DEVSEL_INSTANTIATE_FOR_NUMBERS(clamped);

}  // namespace detail

template <Number T>
Tensor<T> clamp_(const Tensor<T>& x, const detail::Bound<T>& min, const detail::Bound<T>& max) {
  constexpr const char* op = "clamp_";
  const detail::Handle& target = handle_of(x);
  detail::check_writable(op, target);

  // A tensor bound might not fit, or might overlap x, and so x is written only at the end.
  if (detail::needs_gradient(x) || min.tensor.defined() || max.tensor.defined()) {
    const auto safe = [&](detail::Bound<T> bound) {
      bound.tensor = detail::safe_from_update(x, bound.tensor);
      return bound;
    };
    const Tensor<T> result = detail::clamped(op, x.clone(), safe(min), safe(max));
    detail::check_same_device(op, x.device(), result.device());
    detail::overwrite(op, target, handle_of(result), CopyMode::blocking);
    return x;
  }

  const detail::ClampLimits<T> limits{op, min, max};
  const detail::Input<compute_t<T>> values{target.get()};
  if (min.is_given()) detail::map_into(op, *target, detail::Maximum{}, values, input(limits.low));
  if (max.is_given()) detail::map_into(op, *target, detail::Minimum{}, values, input(limits.high));
  target->storage->bump_version();
  return x;
}

DEVSEL_INSTANTIATE_FOR_NUMBERS(clamp_);

}  // namespace devsel
