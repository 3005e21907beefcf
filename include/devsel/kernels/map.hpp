#pragma once

#include <cstddef>
#include <utility>

#include <devsel/core/dtype.hpp>
#include <devsel/kernels/walk.hpp>

namespace devsel::detail {

/// Input number I of a Map: a tensor's elements, or `scalar` if `data` is null.
template <std::size_t I, class T>
struct MapInput {
  const T* data;
  T scalar;
};

/// A tuple of inputs that device code can use.
template <class Indices, class... In>
struct MapInputs;

template <std::size_t... I, class... In>
struct MapInputs<std::index_sequence<I...>, In...> : MapInput<I, In>... {};

template <std::size_t I, class T>
DEVSEL_HOST_DEVICE const MapInput<I, T>& input_at(const MapInput<I, T>& inputs) {
  return inputs;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

template <class MemberFunction>
struct MapSignature;

template <class Result, class Functor, class... In>
struct MapSignature<Result (Functor::*)(In...) const> {
  using Out = Result;
  using Inputs = MapInputs<std::index_sequence_for<In...>, In...>;
  static constexpr std::size_t arity = sizeof...(In);
};

template <class Functor, class T>
using CallOperator = decltype(&Functor::template operator()<T>);

/// out = functor(inputs...), element by element. The functor has one `operator()`, a template on
/// T, which must be the type of its last input. `out` may be exactly one of the inputs.
template <class Functor, Element T>
  requires requires { typename CallOperator<Functor, T>; }
struct Map {
  using Signature = MapSignature<CallOperator<Functor, T>>;
  using Out = typename Signature::Out;

  Functor functor;
  Out* out;
  typename Signature::Inputs inputs;
  Walk<1 + Signature::arity> walk;  ///< Over out, then the inputs.
};

}  // namespace devsel::detail
