#pragma once

#include <devsel/ops/common/operands.hpp>

// Compound assignment. It writes through views, so `x.slice(0, 1, 3) += y` changes x.

namespace devsel {
namespace detail::elementwise {

template <Element T>
void add_in_place(const Tensor<T>& x, Operand<T> other);

template <Number T>
void subtract_in_place(const Tensor<T>& x, Operand<T> other);

template <Element T>
void multiply_in_place(const Tensor<T>& x, Operand<T> other);

template <FloatingPoint T>
void divide_in_place(const Tensor<T>& x, Operand<T> other);

}  // namespace detail::elementwise

namespace detail {

/// In Python, `x[mask] += 1` changes x. Here it would change only a temporary.
template <class T>
void refuse_indexed_copy(const Tensor<T>& x) {
  if (!handle_of(x)->is_indexed_copy) return;
  throw Error(
      "x[index] is a copy if the index is a tensor, so updating it would not change x; write "
      "index_put_(x, {index}, x[index] + y)");
}

}  // namespace detail

template <Storable T, detail::TensorOrScalar Other>
Tensor<T> operator+=(const Tensor<T>& x, const Other& other) {
  using Common = detail::ElementOf<Tensor<T>, Other>;
  detail::elementwise::add_in_place(x, detail::operand<Common>("add_", other));
  return x;
}

template <Number T, detail::TensorOrScalar Other>
Tensor<T> operator-=(const Tensor<T>& x, const Other& other) {
  using Common = detail::ElementOf<Tensor<T>, Other>;
  detail::elementwise::subtract_in_place(x, detail::operand<Common>("sub_", other));
  return x;
}

template <Storable T, detail::TensorOrScalar Other>
Tensor<T> operator*=(const Tensor<T>& x, const Other& other) {
  using Common = detail::ElementOf<Tensor<T>, Other>;
  detail::elementwise::multiply_in_place(x, detail::operand<Common>("mul_", other));
  return x;
}

template <Storable T, detail::TensorOrScalar Other>
Tensor<T> operator/=(const Tensor<T>& x, const Other& other) {
  static_assert(FloatingPoint<T>,
                "devsel: dividing integers gives float, so it cannot be done in place");
  using Common = detail::ElementOf<Tensor<T>, Other>;
  detail::elementwise::divide_in_place(x, detail::operand<Common>("div_", other));
  return x;
}

template <Storable T, detail::TensorOrScalar Other>
Tensor<T> operator+=(Tensor<T>&& x, const Other& other) {
  detail::refuse_indexed_copy(x);
  return x += other;
}

template <Storable T, detail::TensorOrScalar Other>
Tensor<T> operator-=(Tensor<T>&& x, const Other& other) {
  detail::refuse_indexed_copy(x);
  return x -= other;
}

template <Storable T, detail::TensorOrScalar Other>
Tensor<T> operator*=(Tensor<T>&& x, const Other& other) {
  detail::refuse_indexed_copy(x);
  return x *= other;
}

template <Storable T, detail::TensorOrScalar Other>
Tensor<T> operator/=(Tensor<T>&& x, const Other& other) {
  detail::refuse_indexed_copy(x);
  return x /= other;
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/arithmetic/in_place-inl.hpp>
#endif
