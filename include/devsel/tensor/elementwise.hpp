#pragma once

#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

#include <devsel/cpu/map.hpp>
#include <devsel/kernels/map.hpp>
#include <devsel/tensor/launch.hpp>

namespace devsel::detail {

/// An input of an elementwise op: a tensor of T, or a scalar if `tensor` is null.
template <class T>
struct Input {
  const TensorState* tensor = nullptr;
  T scalar{};

  const Layout* layout() const { return tensor == nullptr ? nullptr : &tensor->layout; }

  /// As in PyTorch, a CPU tensor with no dimensions may join tensors on any device.
  bool is_host_scalar() const {
    return tensor == nullptr || (tensor->layout.dim() == 0 && tensor->device().is_cpu());
  }

  template <std::size_t I>
  MapInput<I, T> bind(Launch& launch) const {
    if (!is_host_scalar()) return {launch.read<T>(*tensor), T{}};
    if (tensor == nullptr) return {nullptr, scalar};

    tensor->storage->wait_for_host(Access::read);
    return {nullptr, *reinterpret_cast<const T*>(tensor->data())};
  }
};

template <class... In>
using LastOf = typename decltype((..., std::type_identity<In>{}))::type;

/// The kernel that applies `Functor` to inputs of these types.
template <class Functor, class... In>
using MapOf = Map<Functor, LastOf<In...>>;

template <class Functor, class... In>
MapOf<Functor, In...> bind_map(Launch& launch, const TensorState& out, const Functor& functor,
                               const Input<In>&... inputs) {
  using Kernel = MapOf<Functor, In...>;
  const auto bind_inputs = [&]<std::size_t... I>(std::index_sequence<I...>) {
    return typename Kernel::Signature::Inputs{inputs.template bind<I>(launch)...};
  };
  return {functor, launch.write<typename Kernel::Out>(out),
          bind_inputs(std::index_sequence_for<In...>{}),
          Walk<1 + sizeof...(In)>::over(out.shape(), {&out.layout, inputs.layout()...})};
}

/// out = functor(inputs...), for inputs that broadcast to `out`. Records no gradient.
template <class Functor, class... In>
void map_into(const char* op, const TensorState& out, Functor functor, const Input<In>&... inputs) {
  Launch launch{op, out.device()};
  if constexpr (requires { functor.faults; }) {
    if constexpr (std::is_integral_v<LastOf<In...>>) functor.faults = launch.faults();
  }
  launch.run(bind_map(launch, out, functor, inputs...));
}

/// The shape and the device of an elementwise op's result, worked out from its inputs in turn.
class ResultPlace {
 public:
  explicit ResultPlace(const char* op) : op_{op} {}

  template <class T>
  void include(const Input<T>& input) {
    if (!input.is_host_scalar()) include(*input.tensor);
  }

  Handle allocate(DType dtype) const {
    return detail::allocate(op_, *shape_, dtype, device_.value_or(Device{}));
  }

 private:
  void include(const TensorState& tensor) {
    if (!device_) {
      device_ = tensor.device();
      shape_ = &tensor.shape();
      return;
    }
    check_same_device(op_, *device_, tensor.device());
    if (*shape_ == tensor.shape()) return;

    const std::optional<Shape> both = broadcast(*shape_, tensor.shape());
    if (!both)
      fail<ShapeError>("{}: shapes {} and {} do not broadcast", op_, *shape_, tensor.shape());
    broadcast_ = *both;
    shape_ = &broadcast_;
  }

  const char* op_;
  std::optional<Device> device_;
  Shape broadcast_;
  const Shape* shape_ = &broadcast_;
};

/// functor(inputs...) as a new tensor, with broadcasting. Records no gradient.
template <class Functor, class... In>
Handle map_new(const char* op, const Functor& functor, const Input<In>&... inputs) {
  ResultPlace place{op};
  (place.include(inputs), ...);

  Handle out = place.allocate(dtype_of<typename MapOf<Functor, In...>::Out>);
  map_into(op, *out, functor, inputs...);
  return out;
}

}  // namespace devsel::detail
