#pragma once

#include <concepts>

#include <devsel/core/dtype.hpp>
#include <devsel/core/type_list.hpp>

// A kernel is a plain struct of arguments, which `run_on_cpu` and `run_on_cuda` are overloaded on.
// It takes one of three forms: `K`, `K<T>`, or `K<Functor, T>`, where T is the element type and
// constraints rule out the types that do not apply. An op, in this file, stands for one kernel over
// all element types: `Op::Kernel<T>`. compile_cuda_kernels instantiates lists of ops.

namespace devsel::detail {

/// The base of a kernel that is never launched on the CPU.
struct GpuOnly {};

/// The op for a kernel `K` that only moves bytes, and so works for every element type. It accepts
/// only float, so that the kernel is listed once.
template <class K>
struct UntypedOp {
  template <std::same_as<float> T>
  using Kernel = K;
};

template <template <class> class K>
struct TypedOp {
  template <class T>
  using Kernel = K<T>;
};

template <template <class, class> class K, class Functor>
struct FunctorOp {
  template <class T>
  using Kernel = K<Functor, T>;
};

template <template <class> class... Kernels>
using TypedOps = TypeList<TypedOp<Kernels>...>;

template <template <class, class> class K, class... Functors>
using FunctorOps = TypeList<FunctorOp<K, Functors>...>;

template <class Op, class T>
concept OpTakes = requires { typename Op::template Kernel<T>; };

}  // namespace devsel::detail
