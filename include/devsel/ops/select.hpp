#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>

#include <devsel/ops/arithmetic.hpp>
#include <devsel/ops/comparison.hpp>

// Ops whose every result is one of their operands.

namespace devsel {
namespace detail {

/// Two scalars take the type that PyTorch would give them.
template <class A, class B>
auto chosen_element() {
  if constexpr (Operands<A, B>) {
    return ElementOf<A, B>{};
  } else {
    using Common = std::common_type_t<A, B>;
    return std::conditional_t<std::floating_point<Common>, float, std::int64_t>{};
  }
}

}  // namespace detail

/// `a` where the condition holds, and `b` elsewhere. All three broadcast.
template <detail::Operand A, detail::Operand B, class T = decltype(detail::chosen_element<A, B>()),
          detail::MaskType Mask = bool>
Tensor<T> where(const Tensor<Mask>& condition, const A& a, const B& b) {
  Tensor<T> out{detail::map_new("where", detail::Where{}, detail::input<bool>("where", condition),
                                detail::input<T>("where", a), detail::input<T>("where", b))};

  if constexpr (std::floating_point<T>) {
    if (!detail::records(a, b)) return out;
    const Saved mask{condition};
    detail::record("where", out,
                   wrt(a, [mask](const Tensor<T>& grad) { return where(*mask, grad, 0); }),
                   wrt(b, [mask](const Tensor<T>& grad) { return where(*mask, 0, grad); }));
  }
  return out;
}

/// `x`, with `value` wherever the mask holds.
template <Element T, detail::MaskType Mask = bool>
Tensor<T> masked_fill(const Tensor<T>& x, const Tensor<Mask>& mask,
                      std::convertible_to<T> auto value) {
  if (detail::broadcast(x.shape(), mask.shape()) != x.shape()) {
    detail::fail<ShapeError>("masked_fill: a mask of shape {} does not broadcast to shape {}",
                             mask.shape(), x.shape());
  }
  return where(mask, detail::scalar_as<T>("masked_fill", value), x);
}

namespace detail {

/// The gradient goes to the operand that was chosen; a tie splits it.
template <class Choose, class A, class B>
auto extremum(const char* op, const A& a, const B& b) {
  using T = ElementOf<A, B>;
  Tensor<T> out = apply<T>(op, Choose{}, a, b);

  if constexpr (std::floating_point<T>) {
    if (!records(a, b)) return out;
    const auto share = [](const auto& mine, const auto& theirs) {
      return [=](const Tensor<T>& grad) {
        const auto lost = std::same_as<Choose, Maximum> ? *mine < *theirs : *theirs < *mine;
        return where(lost, 0, where(*mine == *theirs, grad / 2, grad));
      };
    };
    record(op, out, wrt(a, share(save(a), save(b))), wrt(b, share(save(b), save(a))));
  }
  return out;
}

/// One of clamp's bounds. A plain optional<T> would wrap or truncate what an integer T cannot hold.
template <class T>
using Bound = std::optional<std::conditional_t<std::integral<T>, Integer, T>>;

}  // namespace detail

/// The greater of each pair; NaN if either is.
template <class A, class B>
  requires detail::Operands<A, B>
auto maximum(const A& a, const B& b) {
  return detail::extremum<detail::Maximum>("maximum", a, b);
}

template <class A, class B>
  requires detail::Operands<A, B>
auto minimum(const A& a, const B& b) {
  return detail::extremum<detail::Minimum>("minimum", a, b);
}

/// Limits each element to [min, max]. Either bound may be std::nullopt.
template <Number T>
Tensor<T> clamp(const Tensor<T>& x, detail::Bound<T> min, detail::Bound<T> max = std::nullopt) {
  if (!min && !max) throw Error("clamp: give at least one of min and max");

  using Scalar = std::conditional_t<std::integral<T>, std::int64_t, T>;
  Tensor<T> out = min ? detail::apply<T>("clamp", detail::Maximum{}, x, Scalar{*min}) : x;
  if (max) out = detail::apply<T>("clamp", detail::Minimum{}, out, Scalar{*max});

  if constexpr (std::floating_point<T>) {
    if (!detail::records(x)) return out;
    const T low = min.value_or(-detail::math::infinity<T>);
    const T high = max.value_or(detail::math::infinity<T>);
    detail::record("clamp", out, wrt(x, [x = Saved{x}, low, high](const Tensor<T>& grad) {
                     return where((*x >= low) & (*x <= high), grad, 0);
                   }));
  }
  return out;
}

}  // namespace devsel
