#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <type_traits>

#include <devsel/backend/cpu/loops/map.hpp>
#include <devsel/backend/cpu/simd/subnormals.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

/// An input of an elementwise op: a tensor, or a scalar if `tensor` is null.
struct AnyInput {
  const TensorState* tensor = nullptr;
  std::uint64_t scalar_bytes = 0;

  /// As in PyTorch, a 0-dim CPU tensor may be combined with tensors on any device.
  bool is_host_scalar() const {
    return tensor == nullptr || (tensor->layout.dim() == 0 && tensor->device().is_cpu() &&
                                 tensor->storage->trace_mark != TraceMark::variable);
  }

  /// The kernel argument for this input: a pointer from `launch`, or the value of a scalar.
  MapInput bind(Launch& launch) const;
};

/// T is the type that the functor takes. The tensor may be of a narrow type that widens to it.
template <class T>
struct Input : AnyInput {
  static_assert(!Narrow<T>);

  explicit Input(const TensorState* elements) : AnyInput{elements} {}
  explicit Input(const T& scalar) { std::memcpy(&scalar_bytes, &scalar, sizeof(T)); }
};

template <class... In>
using LastOf = typename decltype((..., std::type_identity<In>{}))::type;

/// Whether the functor can fail on bad data, as integer division can, and so needs a FaultReporter.
template <class Functor, class T>
concept MayFault = std::is_integral_v<T> && requires(Functor functor) { functor.faults; };

template <std::size_t Arity>
DEVSEL_NOINLINE MapOperands<Arity> bind_operands(Launch& launch, const TensorState& out,
                                                 const AnyInput (&inputs)[Arity]) {
  const Layout* layouts[1 + Arity] = {&out.layout};
  for (std::size_t i = 0; i < Arity; ++i) {
    if (inputs[i].tensor != nullptr) layouts[i + 1] = &inputs[i].tensor->layout;
  }

  MapOperands<Arity> operands{
      launch.write<void>(out), out.dtype, {}, Walk<1 + Arity>::over(out.shape(), layouts)};
  for (std::size_t i = 0; i < Arity; ++i) operands.inputs[i] = inputs[i].bind(launch);
  return operands;
}

/// out = functor(inputs...), for inputs that broadcast to `out`. Records no gradient.
template <class Functor, class... In>
DEVSEL_NOINLINE void map_into(const char* op, const TensorState& out, Functor functor,
                              const Input<In>&... inputs) {
  using T = LastOf<In...>;
  Launch launch{op, out.device()};
  if constexpr (MayFault<Functor, T>) functor.faults = launch.faults();
  launch.run(Map<Functor, T>{bind_operands<sizeof...(In)>(launch, out, {inputs...}), functor});
}

/// An uninitialised result, on the inputs' device and of the shape that they broadcast to.
Handle allocate_result(const char* op, DType dtype, std::initializer_list<AnyInput> inputs);

/// The inputs' shape, if they are small contiguous tensors of one shape in ordinary CPU memory, so
/// that the op needs no synchronisation, broadcasting, widening, threads, logging or tracing.
/// Otherwise null.
const Shape* fast_path_shape(std::initializer_list<AnyInput> inputs);

/// functor(inputs...) as a new tensor of `dtype`, with broadcasting. Records no gradient.
template <class Functor, class... In>
DEVSEL_NOINLINE Handle map_new(const char* op, DType dtype, const Functor& functor,
                               const Input<In>&... inputs) {
  using T = LastOf<In...>;

  // Fast path: setting up a Launch would take longer than a small op itself.
  if (const Shape* shape =
          MayFault<Functor, T> || is_narrow(dtype) ? nullptr : fast_path_shape({inputs...})) {
    Handle out = allocate(op, *shape, dtype, Device{});
    const void* sources[] = {inputs.tensor->data()...};
    const cpu::SubnormalScope exact{cpu::Subnormals::keep};
    cpu::map_loop<T>(functor).run(&functor, shape->numel(), out->data(), sources, false);
    return out;
  }

  Handle out = allocate_result(op, dtype, {inputs...});
  map_into(op, *out, functor, inputs...);
  return out;
}

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/tensor/untyped/elementwise-inl.hpp>
#endif
