#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <devsel/core/byte_count.hpp>
#include <devsel/core/dtype.hpp>
#include <devsel/core/format.hpp>
#include <devsel/core/layout.hpp>
#include <devsel/runtime/memory/storage.hpp>
#include <devsel/tensor/untyped/state.hpp>
#include <devsel/tensor/untyped/tracer.hpp>

namespace devsel::detail {

DEVSEL_INLINE void check_shape(const char* op, const Shape& shape, DType dtype) {
  for (const std::int64_t size : shape) {
    if (size < 0) fail<ShapeError>("{}: shape {} has a negative size", op, shape);
  }
  if (overflows_byte_count(shape, element_size(dtype))) {
    fail<ShapeError>("{}: shape {} of {} overflows a 64-bit byte count", op, shape, dtype);
  }
}

DEVSEL_INLINE void check_same_device(const char* op, Device a, Device b) {
  if (a == b) return;
  fail<DeviceError>("{}: operands are on different devices ({} and {}); move one with .to(device)",
                    op, a, b);
}

DEVSEL_INLINE void check_not_read_only(const char* op, const TensorState& tensor) {
  if (tensor.storage->ownership() != Ownership::read_only) return;
  fail<Error>("{}: the tensor's borrowed memory is read-only; clone() it before writing to it", op);
}

DEVSEL_NOINLINE DEVSEL_INLINE Handle allocate(const char* op, const Shape& shape, DType dtype,
                                              Device device) {
  check_shape(op, shape, dtype);
  const std::size_t bytes = static_cast<std::size_t>(shape.numel()) * element_size(dtype);
  Handle tensor = std::make_shared<TensorState>(make_storage(bytes, device), shape, dtype);
  if (tracer != nullptr) tracer->allocated(tensor->storage);
  return tensor;
}

DEVSEL_INLINE Handle allocate_pinned(const char* op, const Shape& shape, DType dtype) {
  check_shape(op, shape, dtype);
  const std::size_t bytes = static_cast<std::size_t>(shape.numel()) * element_size(dtype);
  return std::make_shared<TensorState>(make_pinned_storage(bytes), shape, dtype);
}

DEVSEL_NOINLINE DEVSEL_INLINE Handle alias(const TensorState& tensor, const Layout& layout) {
  return std::make_shared<TensorState>(tensor.storage, layout, tensor.dtype);
}

}  // namespace devsel::detail
