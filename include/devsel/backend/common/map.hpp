#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <devsel/backend/common/walk.hpp>
#include <devsel/core/dtype.hpp>

namespace devsel::detail {

/// One input of a Map: a tensor's elements, or if `data` is null, a scalar.
struct MapInput {
  const void* data = nullptr;
  std::uint64_t scalar_bytes = 0;
  DType dtype = {};  ///< Of `data`. It matters only if it is narrow.

  template <class T>
  DEVSEL_HOST_DEVICE T scalar() const {
    T value;
    memcpy(&value, &scalar_bytes, sizeof(T));
    return value;
  }
};

/// Where a Map reads and writes. It is untyped, so that all ops share the code that prepares it.
template <std::size_t Arity>
struct MapOperands {
  void* out;
  DType out_dtype;
  MapInput inputs[Arity];
  Walk<1 + Arity> walk;  ///< Operand 0 is `out`, and the inputs follow.
};

template <class MemberFunction>
struct MapSignature;

template <class Result, class Functor, class... In>
struct MapSignature<Result (Functor::*)(In...) const> {
  using Out = Result;
  using Inputs = TypeList<In...>;
};

template <class Functor, class T>
using CallOperator = decltype(&Functor::template operator()<T>);

/// out = functor(inputs...), element by element. The functor has one `operator()`, a template on
/// T, which map_into takes from its last input. `out` may be exactly one of the inputs. Where the
/// functor has a float or an int32, the operand may be of a narrow type that widens to it. That is
/// chosen at run time, so narrow types add no kernels.
template <class Functor, Element T>
  requires requires { typename CallOperator<Functor, T>; }
struct Map {
  using Out = typename MapSignature<CallOperator<Functor, T>>::Out;
  using Inputs = typename MapSignature<CallOperator<Functor, T>>::Inputs;

  MapOperands<Inputs::size> operands;
  Functor functor;
};

}  // namespace devsel::detail
