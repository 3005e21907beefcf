#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include <devsel/core/format.hpp>
#include <devsel/ops/factories/borrow.hpp>
#include <devsel/runtime/selection/selection.hpp>

namespace devsel::detail {

DEVSEL_INLINE Handle borrowed(const void* data, const Shape& shape, const Shape& strides,
                              DType dtype, Device device, Ownership ownership,
                              std::shared_ptr<void> owner) {
  check_shape("borrow", shape, dtype);
  const Layout layout =
      strides.empty() ? Layout::contiguous(shape) : strided("borrow", shape, strides, 0, dtype);
  if (data == nullptr && layout.numel() > 0)
    fail<Error>("borrow: the pointer is null, but shape {} has elements", shape);
  if (device.is_meta()) throw DeviceError("borrow: a meta tensor has no memory");

  const std::size_t bytes = static_cast<std::size_t>(layout.span()) * element_size(dtype);
  auto storage =
      borrow_storage(const_cast<void*>(data), bytes, resolve(device), ownership, std::move(owner));
  return std::make_shared<TensorState>(std::move(storage), layout, dtype);
}

}  // namespace devsel::detail
