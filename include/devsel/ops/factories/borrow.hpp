#pragma once

// Tensors over memory that the caller has, without a copy, like torch::from_blob.

#include <functional>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <utility>

#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail {

/// A function that takes the borrowed pointer, or nothing.
template <class T>
using Deleter = std::type_identity_t<std::function<void(T*)>>;

/// Empty `strides` mean a contiguous layout. `owner` is released when the memory is no longer used.
Handle borrowed(const void* data, const Shape& shape, const Shape& strides, DType dtype,
                Device device, Ownership ownership, std::shared_ptr<void> owner);

}  // namespace detail

/// `strides` count elements. With no deleter, you must keep the memory alive for as long as the
/// tensor or any view of it. A deleter is called once they are all gone, or if this throws. A
/// tensor over const data refuses to be written.
template <class T>
  requires Storable<std::remove_const_t<T>>
Tensor<std::remove_const_t<T>> borrow(T* data, const Shape& shape, const Shape& strides,
                                      Device device = DeviceType::cpu,
                                      detail::Deleter<T> deleter = {}) {
  using Value = std::remove_const_t<T>;
  std::shared_ptr<void> owner;
  if (deleter) owner = std::shared_ptr<Value>{const_cast<Value*>(data), std::move(deleter)};

  const auto ownership =
      std::is_const_v<T> ? detail::Ownership::read_only : detail::Ownership::borrowed;
  return Tensor<Value>{
      detail::borrowed(data, shape, strides, dtype_of<Value>, device, ownership, std::move(owner))};
}

/// Without this overload, braces around one or two strides could also be read as a Device.
template <class T>
  requires Storable<std::remove_const_t<T>>
Tensor<std::remove_const_t<T>> borrow(T* data, const Shape& shape,
                                      std::initializer_list<detail::Integer> strides,
                                      Device device = DeviceType::cpu,
                                      detail::Deleter<T> deleter = {}) {
  return borrow(data, shape, Shape(strides), device, std::move(deleter));
}

template <class T>
  requires Storable<std::remove_const_t<T>>
Tensor<std::remove_const_t<T>> borrow(T* data, const Shape& shape, Device device = DeviceType::cpu,
                                      detail::Deleter<T> deleter = {}) {
  return borrow(data, shape, Shape{}, device, std::move(deleter));
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/factories/borrow-inl.hpp>
#endif
