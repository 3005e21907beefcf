#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <type_traits>

#include <devsel/cpu/map.hpp>
#include <devsel/kernels/map.hpp>
#include <devsel/tensor/launch.hpp>

namespace devsel::detail {

/// An input of an elementwise op: a tensor, or a scalar if `tensor` is null.
struct AnyInput {
  const TensorState* tensor = nullptr;
  std::uint64_t scalar_bytes = 0;

  /// As in PyTorch, a CPU tensor with no dimensions may join tensors on any device.
  bool is_host_scalar() const {
    return tensor == nullptr || (tensor->layout.dim() == 0 && tensor->device().is_cpu());
  }

  MapInput bind(Launch& launch) const {
    if (!is_host_scalar()) return {launch.read<void>(*tensor)};

    MapInput scalar{nullptr, scalar_bytes};
    if (tensor != nullptr) {
      tensor->storage->wait_for_host(Access::read);
      std::memcpy(&scalar.scalar_bytes, tensor->data(), element_size(tensor->dtype));
    }
    return scalar;
  }
};

template <class T>
struct Input : AnyInput {
  explicit Input(const TensorState* elements) : AnyInput{elements} {}
  explicit Input(const T& scalar) { std::memcpy(&scalar_bytes, &scalar, sizeof(T)); }
};

template <class... In>
using LastOf = typename decltype((..., std::type_identity<In>{}))::type;

/// Whether the functor can meet bad data, as an integer division can, and needs a way to say so.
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
      launch.write<void>(out), {}, Walk<1 + Arity>::over(out.shape(), layouts)};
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
DEVSEL_NOINLINE inline Handle allocate_result(const char* op, DType dtype,
                                              std::initializer_list<AnyInput> inputs) {
  const TensorState* first = nullptr;
  Shape shape;
  for (const AnyInput& input : inputs) {
    if (input.is_host_scalar()) continue;

    const Shape& next = input.tensor->shape();
    if (first == nullptr) {
      first = input.tensor;
      shape = next;
    }
    check_same_device(op, first->device(), input.tensor->device());
    if (shape == next) continue;

    const std::optional<Shape> both = broadcast(shape, next);
    if (!both) fail<ShapeError>("{}: shapes {} and {} do not broadcast", op, shape, next);
    shape = *both;
  }
  return allocate(op, shape, dtype, first == nullptr ? Device{} : first->device());
}

/// The inputs' shape, if they share a small one and lie contiguous in ordinary host memory, so that
/// there is nothing to order, broadcast, share out or log. Otherwise null.
DEVSEL_NOINLINE inline const Shape* plain_shape(std::initializer_list<AnyInput> inputs) {
  const Shape* shape = nullptr;
  for (const AnyInput& input : inputs) {
    const TensorState* tensor = input.tensor;
    if (tensor == nullptr || tensor->storage->pending() != nullptr) return nullptr;
    if (!tensor->device().is_cpu() || !tensor->layout.is_contiguous()) return nullptr;
    if (shape != nullptr && *shape != tensor->shape()) return nullptr;
    shape = &tensor->shape();
  }
  const bool is_small = shape->numel() <= cpu::elements_per_thread;
  return is_small && !PlacementLog::instance().is_enabled() ? shape : nullptr;
}

/// functor(inputs...) as a new tensor, with broadcasting. Records no gradient.
template <class Functor, class... In>
DEVSEL_NOINLINE Handle map_new(const char* op, const Functor& functor, const Input<In>&... inputs) {
  using T = LastOf<In...>;
  using Out = typename Map<Functor, T>::Out;

  // A Launch would take longer than a small op itself.
  if (const Shape* shape = MayFault<Functor, T> ? nullptr : plain_shape({inputs...})) {
    Handle out = allocate(op, *shape, dtype_of<Out>, Device{});
    const void* sources[] = {inputs.tensor->data()...};
    cpu::map_loop<T>(functor).run(&functor, shape->numel(), out->data(), sources, false);
    return out;
  }

  Handle out = allocate_result(op, dtype_of<Out>, {inputs...});
  map_into(op, *out, functor, inputs...);
  return out;
}

}  // namespace devsel::detail
