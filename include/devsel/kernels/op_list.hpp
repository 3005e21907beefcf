#pragma once

#include <concepts>

#include <devsel/core/type_list.hpp>

// A kernel is a plain struct of arguments, which `run_on_cpu` and `run_on_cuda` are overloaded on.
// It takes one of three forms: `K`, `K<T>`, or `K<Functor, T>`, where T is the element type and
// constraints rule out the types that do not apply. An op is a kernel with T left open.

namespace devsel::detail {

/// The op of a kernel `K` that only moves bytes, and so serves every element type.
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

/// Takes a kernel apart again, into its op and its element type.
template <class K>
struct KernelParts {
  using Op = UntypedOp<K>;
  using Element = float;
};

template <template <class> class K, class T>
struct KernelParts<K<T>> {
  using Op = TypedOp<K>;
  using Element = T;
};

template <template <class, class> class K, class Functor, class T>
struct KernelParts<K<Functor, T>> {
  using Op = FunctorOp<K, Functor>;
  using Element = T;
};

}  // namespace devsel::detail
