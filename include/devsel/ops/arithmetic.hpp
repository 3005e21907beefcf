#pragma once

#include <concepts>

#include <devsel/kernels/arithmetic.hpp>
#include <devsel/ops/operands.hpp>

// Each operator takes two tensors that broadcast, or a tensor and a scalar. Integers wrap.

namespace devsel {

template <class A, class B>
  requires detail::Operands<A, B>
auto operator+(const A& a, const B& b) {
  using T = detail::ElementOf<A, B>;
  Tensor<T> out = detail::apply<T>("add", detail::Add{}, a, b);

  if constexpr (std::floating_point<T>) {
    const auto same = [](const Tensor<T>& grad) { return grad; };
    if (detail::records(a, b)) detail::record("add", out, wrt(a, same), wrt(b, same));
  }
  return out;
}

template <class A, class B>
  requires detail::Operands<A, B>
Tensor<detail::ElementOf<A, B>> operator*(const A& a, const B& b) {
  using T = detail::ElementOf<A, B>;
  Tensor<T> out = detail::apply<T>("mul", detail::Mul{}, a, b);

  if constexpr (std::floating_point<T>) {
    if (!detail::records(a, b)) return out;
    detail::record("mul", out,
                   wrt(a, [b = detail::save(b)](const Tensor<T>& grad) { return grad * *b; }),
                   wrt(b, [a = detail::save(a)](const Tensor<T>& grad) { return grad * *a; }));
  }
  return out;
}

template <Number T>
Tensor<T> operator-(const Tensor<T>& x) {
  Tensor<T> out = detail::apply<T>("neg", detail::Mul{}, x, static_cast<T>(-1));

  if constexpr (std::floating_point<T>) {
    const auto negated = [](const Tensor<T>& grad) { return -grad; };
    if (detail::records(x)) detail::record("neg", out, wrt(x, negated));
  }
  return out;
}

template <class A, class B>
  requires detail::Operands<A, B>
auto operator-(const A& a, const B& b) {
  using T = detail::ElementOf<A, B>;
  static_assert(Number<T>, "devsel: bool tensors cannot be subtracted; use ^ or !");
  Tensor<T> out = detail::apply<T>("sub", detail::Sub{}, a, b);

  if constexpr (std::floating_point<T>) {
    if (!detail::records(a, b)) return out;
    detail::record("sub", out, wrt(a, [](const Tensor<T>& grad) { return grad; }),
                   wrt(b, [](const Tensor<T>& grad) { return -grad; }));
  }
  return out;
}

namespace detail {

template <class X>
auto as_float(const X& operand) {
  if constexpr (is_tensor<X>) {
    return operand.template to<float>();
  } else {
    return operand;
  }
}

template <std::floating_point T, class A, class B>
Tensor<T> divide(const A& a, const B& b) {
  Tensor<T> out = apply<T>("div", Div{}, a, b);
  if (!records(a, b)) return out;

  record("div", out, wrt(a, [b = save(b)](const Tensor<T>& grad) { return divide<T>(grad, *b); }),
         wrt(b, [a = save(a), b = save(b)](const Tensor<T>& grad) {
           return divide<T>(divide<T>(-grad * *a, *b), *b);
         }));
  return out;
}

}  // namespace detail

/// True division: integer tensors give float.
template <class A, class B>
  requires detail::Operands<A, B>
auto operator/(const A& a, const B& b) {
  using Dividend = std::conditional_t<std::floating_point<A>, int, A>;
  using Divisor = std::conditional_t<std::floating_point<B>, int, B>;
  using T = detail::ElementOf<Dividend, Divisor>;

  if constexpr (std::floating_point<T>) {
    return detail::divide<T>(a, b);
  } else {
    return detail::divide<float>(detail::as_float(a), detail::as_float(b));
  }
}

/// Python's `//`. Dividing an integer by zero is an error. It has no gradient.
template <class A, class B>
  requires detail::Operands<A, B>
auto floor_divide(const A& a, const B& b) {
  return detail::apply<detail::ElementOf<A, B>>("floor_divide", detail::FloorDivide{}, a, b);
}

/// Python's `%`: the result has the divisor's sign.
template <class A, class B>
  requires detail::Operands<A, B>
auto remainder(const A& a, const B& b) {
  using T = detail::ElementOf<A, B>;
  Tensor<T> out = detail::apply<T>("remainder", detail::Remainder{}, a, b);

  if constexpr (std::floating_point<T>) {
    if (!detail::records(a, b)) return out;
    detail::record("remainder", out, wrt(a, [](const Tensor<T>& grad) { return grad; }),
                   wrt(b, [a = detail::save(a), b = detail::save(b)](const Tensor<T>& grad) {
                     return -grad * floor_divide(*a, *b);
                   }));
  }
  return out;
}

template <class A, class B>
  requires detail::Operands<A, B>
auto operator%(const A& a, const B& b) {
  return remainder(a, b);
}

}  // namespace devsel
