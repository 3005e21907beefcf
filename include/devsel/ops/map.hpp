#pragma once

#include <concepts>
#include <type_traits>

#include <devsel/ops/operands.hpp>

#ifdef __CUDACC__
#include <devsel/cuda/map.cuh>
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

  template <std::same_as<In> T>
  DEVSEL_HOST_DEVICE Out operator()(T x) const {
    return function(x);
  }
};

}  // namespace detail

// The two compilers give `map` different bodies, so they must give it different names.
inline namespace DEVSEL_COMPILER_NAMESPACE {

/// functor(element) for each element. From a .cpp file it runs on the CPU. From a
/// .cu file it runs on either device, and the functor must be callable on both. Several threads may
/// call it at once, in any order.
template <Element T, class Function>
auto map(const Tensor<T>& x, Function functor) {
  using Functor = detail::UserFunctor<Function, T>;
  if (std::floating_point<typename Functor::Out> && detail::records(x)) {
    throw Error(
        "map: the tensor requires grad, but a functor has no gradient; pass x.detach(), and "
        "supply one through with_gradient if you need it");
  }
  auto out = detail::allocate<typename Functor::Out>("map", x.shape(), x.device());

  const auto on_cuda = []([[maybe_unused]] const auto& kernel, const detail::CudaTarget& target) {
#ifdef __CUDACC__
    run_on_cuda(kernel, target);
#else
    detail::fail<DeviceError>(
        "map: the tensor is on {}, but this file was not compiled by nvcc; "
        "make it a .cu file, or call .cpu() first",
        target.gpu.device());
#endif
  };

  detail::Launch launch{"map", x.device()};
  const auto operands =
      detail::bind_operands<1>(launch, *handle_of(out), {detail::input<T>("map", x)});
  launch.run(detail::Map<Functor, T>{operands, {functor}}, on_cuda);
  return out;
}

}  // namespace DEVSEL_COMPILER_NAMESPACE
}  // namespace devsel

#undef DEVSEL_COMPILER_NAMESPACE
