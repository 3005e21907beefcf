#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <devsel/backend/common/math.hpp>
#include <devsel/ops/common/operands.hpp>
#include <devsel/ops/comparison/clamp.hpp>

// Ops that select each element of the result from one of their operands.

namespace devsel {
namespace detail {

/// The element type of `where`. Two scalars take the type that PyTorch would give them.
template <class A, class B>
struct WhereResult {
  using Type =
      std::conditional_t<std::floating_point<std::common_type_t<A, B>>, float, std::int64_t>;
};

template <class A, class B>
  requires Operands<A, B>
struct WhereResult<A, B> : CommonElement<A, B> {};

/// Infinity in place of a value such as -1e9 would turn a softmax of a masked row into NaN.
template <class T>
T mask_value(const char* op, const auto& value) {
  const T rounded = scalar_as<T>(op, value);
  if constexpr (HalfPrecision<T>) {
    const auto exact = static_cast<double>(value);
    if (math::is_finite(exact) && !math::is_finite<float>(rounded))
      fail<Error>("{}: the scalar {} does not fit in {}", op, exact, dtype_of<T>);
  }
  return rounded;
}

namespace elementwise {

template <Element T>
Tensor<T> where(const Tensor<bool>& condition, Operand<T> a, Operand<T> b);

template <Element T>
void fill_where(const Tensor<T>& x, const Tensor<bool>& mask, T value);

template <Element T>
Tensor<T> maximum(Operand<T> a, Operand<T> b);

template <Element T>
Tensor<T> minimum(Operand<T> a, Operand<T> b);

}  // namespace elementwise
}  // namespace detail

/// `a` where the condition holds, and `b` elsewhere. All three broadcast.
template <detail::TensorOrScalar A, detail::TensorOrScalar B,
          class T = typename detail::WhereResult<A, B>::Type, detail::MaskType Mask = bool>
Tensor<T> where(const Tensor<Mask>& condition, const A& a, const B& b) {
  return detail::elementwise::where(condition, detail::operand<T>("where", a),
                                    detail::operand<T>("where", b));
}

/// `x`, with `value` wherever the mask holds. The two broadcast.
template <Element T, detail::MaskType Mask = bool>
Tensor<T> masked_fill(const Tensor<T>& x, const Tensor<Mask>& mask,
                      std::convertible_to<T> auto value) {
  if (!detail::broadcast(x.shape(), mask.shape())) {
    detail::fail<ShapeError>("masked_fill: a mask of shape {} does not broadcast with shape {}",
                             mask.shape(), x.shape());
  }
  return where(mask, detail::mask_value<T>("masked_fill", value), x);
}

/// Changes `x` in place, and returns it. The mask must broadcast to its shape.
template <Element T, detail::MaskType Mask = bool>
Tensor<T> masked_fill_(const Tensor<T>& x, const Tensor<Mask>& mask,
                       std::convertible_to<T> auto value) {
  detail::elementwise::fill_where<T>(x, mask, detail::mask_value<T>("masked_fill_", value));
  return x;
}

/// The greater of each pair; NaN if either is.
template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::ElementOf<A, B>> maximum(const A& a, const B& b) {
  using T = detail::ElementOf<A, B>;
  return detail::elementwise::maximum(detail::operand<T>("maximum", a),
                                      detail::operand<T>("maximum", b));
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::ElementOf<A, B>> minimum(const A& a, const B& b) {
  using T = detail::ElementOf<A, B>;
  return detail::elementwise::minimum(detail::operand<T>("minimum", a),
                                      detail::operand<T>("minimum", b));
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/comparison/select-inl.hpp>
#endif
