#pragma once

#include <type_traits>
#include <utility>

#include <devsel/nn/module/audit.hpp>
#include <devsel/tensor/tensor.hpp>

// Calls a module's forward(), and gives a clear compile error when the call is invalid.

namespace devsel::detail {

template <class M, class... Arguments>
concept CanCallForward = requires(M& module) { module.forward(std::declval<Arguments>()...); };

struct OtherForward {
  void forward();
};

template <class M>
struct TwoForwards : M, OtherForward {};

/// The name `forward` is ambiguous in TwoForwards if M declares it too, even as a template or as a
/// private member.
template <class M>
concept LacksForward = !std::is_final_v<M> && requires { &TwoForwards<M>::forward; };

/// Converts to any Tensor<T>, to test whether a call fails only because of an element type.
struct ConvertsToAnyTensorType {
  template <Storable T>
  operator Tensor<T>() const;
};

template <class Argument>
using WithAnyElementType =
    std::conditional_t<is_tensor<std::remove_cvref_t<Argument>>, ConvertsToAnyTensorType, Argument>;

/// The likeliest reason why `M`, which may be const, cannot be called with these arguments.
template <class M, class... Arguments>
struct ForwardCheck {
  using Mutable = std::remove_const_t<M>;
  static constexpr bool lacks_forward = LacksForward<Mutable>;
  static constexpr bool lacks_const = CanCallForward<Mutable, Arguments...>;
  static constexpr bool has_other_types =
      !lacks_const && CanCallForward<Mutable, WithAnyElementType<Arguments>...>;

  static_assert(!lacks_forward,
                "devsel: this module has no forward(); give it one, such as "
                "Tensor<float> forward(const Tensor<float>& x)");
  static_assert(!lacks_const, "devsel: this module is const, but its forward() is not");
  static_assert(!has_other_types,
                "devsel: this module takes tensors of another element type; convert them with "
                ".to<T>()");
  static_assert(lacks_forward || lacks_const || has_other_types,
                "devsel: this module has no public forward() that takes these arguments");
};

struct OtherCall {
  void operator()();
};

template <class F>
struct TwoCalls : F, OtherCall {};

/// Whether an argument may lead to a module: it is one or a callback, or it points to or holds
/// such.
template <class Argument, int Depth = 3>
constexpr bool may_lend_modules() {
  using A = std::remove_cvref_t<Argument>;
  if constexpr (std::is_convertible_v<A*, const nn::ModuleBase*> || std::is_function_v<A>) {
    return true;
  } else if constexpr (Depth > 0 && requires { alignof(A); }) {
    if constexpr (requires(A& pointer) { *pointer; }) {
      return may_lend_modules<decltype(*std::declval<A&>()), Depth - 1>();
    } else if constexpr (requires(A& range) { *range.begin(); }) {
      return may_lend_modules<decltype(*std::declval<A&>().begin()), Depth - 1>();
    } else if constexpr (std::is_class_v<A> && !std::is_final_v<A> && !is_tensor<A>) {
      return !requires { &TwoCalls<A>::operator(); };
    }
  }
  return false;
}

/// Takes any argument, but less readily than a template does. Only `{}` is left to it.
struct AnyArgument {
  AnyArgument() = default;

  template <class T>
  AnyArgument(const T& /*argument*/) {}
};

template <class M, class... Arguments>
decltype(auto) call_forward(M& module, Arguments&&... arguments) {
  if constexpr (!CanCallForward<M, Arguments...>) ForwardCheck<M, Arguments...>{};
  const ModuleCall call{module, (may_lend_modules<Arguments>() || ...)};
  return module.forward(std::forward<Arguments>(arguments)...);
}

}  // namespace devsel::detail
