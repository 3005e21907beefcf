#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

#include <devsel/cpu/generate.hpp>
#include <devsel/tensor/nested_list.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail {

template <class Generator, class T>
Tensor<T> generate(const char* op, const Shape& shape, Device device,
                   const typename Generator::template Of<T>& generator) {
  Tensor<T> out = allocate<T>(op, shape, resolve(device));
  Launch launch{op, out.device()};
  launch.run(Generate<Generator, T>{launch.write(out), out.numel(), generator});
  return out;
}

template <class T>
Tensor<T> filled(const char* op, const Shape& shape, T value, Device device) {
  Tensor<T> out = allocate<T>(op, shape, resolve(device));
  fill(op, *handle_of(out), value);
  return out;
}

/// How many terms `arange` gives.
template <class W>
std::int64_t progression_length(W start, W end, W step) {
  const bool leads_to_end = (step > 0 && end >= start) || (step < 0 && end <= start);
  if (!leads_to_end) {
    fail<ShapeError>("arange: steps of {} do not lead from {} to {}", step, start, end);
  }

  if constexpr (std::floating_point<W>) {
    const double count = math::ceil((end - start) / step);
    if (count < 0x1p62) return static_cast<std::int64_t>(count);
  } else {
    const std::uint64_t distance = wrapping(std::max(start, end)) - wrapping(std::min(start, end));
    const std::uint64_t stride = step > 0 ? wrapping(step) : -wrapping(step);
    const std::uint64_t count = (distance / stride) + (distance % stride == 0 ? 0 : 1);
    if (count <= INT64_MAX) return static_cast<std::int64_t>(count);
  }
  fail<ShapeError>("arange: steps of {} from {} to {} are too many", step, start, end);
}

}  // namespace detail

/// Uninitialised.
template <Storable T = float>
Tensor<T> empty(const Shape& shape, Device device = get_default_device()) {
  return detail::allocate<T>("empty", shape, detail::resolve(device));
}

template <Storable T = float>
Tensor<T> full(const Shape& shape, std::convertible_to<T> auto value,
               Device device = get_default_device()) {
  return detail::filled<T>("full", shape, detail::scalar_as<T>("full", value), device);
}

template <Storable T = float>
Tensor<T> zeros(const Shape& shape, Device device = get_default_device()) {
  return detail::filled<T>("zeros", shape, 0, device);
}

template <Storable T = float>
Tensor<T> ones(const Shape& shape, Device device = get_default_device()) {
  return detail::filled<T>("ones", shape, 1, device);
}

template <Storable T>
Tensor<T> empty_like(const Tensor<T>& x) {
  return empty<T>(x.shape(), x.device());
}

template <Storable T>
Tensor<T> full_like(const Tensor<T>& x, std::convertible_to<T> auto value) {
  return full<T>(x.shape(), value, x.device());
}

template <Storable T>
Tensor<T> zeros_like(const Tensor<T>& x) {
  return zeros<T>(x.shape(), x.device());
}

template <Storable T>
Tensor<T> ones_like(const Tensor<T>& x) {
  return ones<T>(x.shape(), x.device());
}

/// A copy of `values`, which are in row-major order. One size may be -1.
template <Storable T>
Tensor<T> from_vector(const std::vector<T>& values, const Shape& shape = {-1},
                      Device device = get_default_device()) {
  const Shape flat{static_cast<std::int64_t>(values.size())};
  const Tensor<T> host = detail::allocate<T>(
      "from_vector", detail::inferred("from_vector", flat, shape, dtype_of<T>), Device{});
  std::copy(values.begin(), values.end(), host.data_ptr());
  return host.to(device);
}

/// From a value or a nested list: `tensor<float>({{1, 2}, {3, 4}})`.
template <Storable T = float>
Tensor<T> tensor(const detail::NestedList<std::type_identity_t<T>>& values,
                 Device device = get_default_device()) {
  return from_vector(values.values(), values.shape(), device);
}

/// start, start + step, ..., short of `end`. With no T, float if any of them is, and else int64.
template <class T = void, detail::Arithmetic Start, detail::Arithmetic End, detail::Arithmetic Step>
auto arange(Start start, End end, Step step, Device device = get_default_device()) {
  constexpr bool is_fractional = std::floating_point<std::common_type_t<Start, End, Step>>;
  using Out = std::conditional_t<std::is_void_v<T>,
                                 std::conditional_t<is_fractional, float, std::int64_t>, T>;
  static_assert(std::floating_point<Out> || !is_fractional,
                "devsel: an integer arange cannot take fractional arguments");

  using W = detail::Wide<Out>;
  const typename detail::Progression::Of<Out> terms{static_cast<W>(start), static_cast<W>(step)};
  const Shape shape{detail::progression_length(terms.start, static_cast<W>(end), terms.step)};
  return detail::generate<detail::Progression, Out>("arange", shape, device, terms);
}

template <class T = void>
auto arange(detail::Arithmetic auto start, detail::Arithmetic auto end,
            Device device = get_default_device()) {
  return arange<T>(start, end, 1, device);
}

template <class T = void>
auto arange(detail::Arithmetic auto end, Device device = get_default_device()) {
  return arange<T>(0, end, 1, device);
}

/// A tensor over contiguous memory that you own, and keep alive while it and its views are.
template <Storable T>
Tensor<T> borrow(T* data, const Shape& shape, Device device = DeviceType::cpu) {
  detail::check_shape("borrow", shape, dtype_of<T>);
  const std::size_t bytes = static_cast<std::size_t>(shape.numel()) * sizeof(T);
  if (data == nullptr && bytes > 0) {
    detail::fail<Error>("borrow: the pointer is null, but shape {} has elements", shape);
  }

  auto storage = std::make_shared<detail::BorrowedStorage>(data, bytes, detail::resolve(device));
  return Tensor<T>{std::make_shared<detail::TensorState>(std::move(storage), shape, dtype_of<T>)};
}

}  // namespace devsel
