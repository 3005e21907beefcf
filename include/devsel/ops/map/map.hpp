#pragma once

#include <concepts>
#include <type_traits>

#include <devsel/ops/common/apply.hpp>

#ifdef __CUDACC__
#include <devsel/backend/cuda/kernels/map.cuh>
#define DEVSEL_COMPILER_NAMESPACE with_nvcc
#else
#define DEVSEL_COMPILER_NAMESPACE with_host_compiler
#endif

namespace devsel {
namespace detail {

/// Gives a user's functor of `In` the form that Map expects.
template <class Function, class In>
struct UserFunctor {
  using Out = std::remove_cvref_t<std::invoke_result_t<const Function&, In>>;
  static_assert(Element<Out>, "devsel: the functor must return a type that a tensor can hold");

  Function function;

  template <std::same_as<compute_t<In>> T>
  DEVSEL_HOST_DEVICE compute_t<Out> operator()(T x) const {
    return function(static_cast<In>(x));
  }
};

}  // namespace detail

// nvcc and the host compiler see different bodies for `map`, so each gets its own namespace to keep
// the one-definition rule.
inline namespace DEVSEL_COMPILER_NAMESPACE {

/// Applies `functor` to each element. Called from a .cpp file, it runs only on the CPU. From a .cu
/// file it runs on either device, and the functor must be callable on both. Several threads may
/// call the functor at once, in any order.
template <Element T, class Function>
Tensor<typename detail::UserFunctor<Function, T>::Out> map(const Tensor<T>& x, Function functor) {
  using Functor = detail::UserFunctor<Function, T>;
  if (FloatingPoint<typename Functor::Out> && detail::needs_gradient(x)) {
    throw Error(
        "map: the tensor requires grad, but a functor has no gradient; pass x.detach(), and "
        "supply one through with_gradient if you need it");
  }
  if (!std::is_empty_v<Function> &&
      handle_of(x)->storage->trace_mark == detail::TraceMark::variable) {
    throw Error(
        "freeze: map's functor has members, which could refer to what the frozen model does not "
        "hold; use one with none");
  }
  auto out = detail::allocate<typename Functor::Out>("map", x.shape(), x.device());

#ifdef __CUDACC__
  const auto on_cuda = [](const auto& kernel, const detail::CudaTarget& target) {
    run_on_cuda(kernel, target);
  };
#else
  const auto on_cuda = nullptr;
  if (x.device().is_cuda() && x.numel() > 0) {
    detail::fail<DeviceError>(
        "map: the tensor is on {}, but this file was not compiled by nvcc; "
        "make it a .cu file, or call .cpu() first",
        x.device());
  }
#endif

  detail::Launch launch{"map", x.device()};
  const auto operands = detail::bind_operands<1>(launch, *handle_of(out), {detail::input<T>(x)});
  launch.run(detail::Map<Functor, compute_t<T>>{operands, {functor}}, on_cuda);
  return out;
}

}  // namespace DEVSEL_COMPILER_NAMESPACE
}  // namespace devsel

#undef DEVSEL_COMPILER_NAMESPACE
