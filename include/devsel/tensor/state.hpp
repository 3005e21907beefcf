#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <devsel/core/byte_count.hpp>
#include <devsel/core/dtype.hpp>
#include <devsel/core/format.hpp>
#include <devsel/core/layout.hpp>
#include <devsel/runtime/storage.hpp>

namespace devsel::detail {

struct Node;
struct TensorState;

/// A tensor of any dtype, as the library's internals pass it. Copies share one identity.
using Handle = std::shared_ptr<TensorState>;

struct TensorState {
  std::shared_ptr<Storage> storage;
  Layout layout;
  DType dtype;

  bool is_trainable_leaf = false;
  bool was_frozen = false;  ///< By requires_grad_(false), which listing it as a parameter respects.
  std::shared_ptr<Node> node;  ///< The op that made it, if that was recorded.
  Handle base;                 ///< A view keeps no history of its own, but follows its base's.
  Handle grad;

  TensorState(std::shared_ptr<Storage> memory, const Layout& places, DType type)
      : storage{std::move(memory)}, layout{places}, dtype{type} {}

  /// Contiguous.
  TensorState(std::shared_ptr<Storage> memory, const Shape& sizes, DType type)
      : storage{std::move(memory)}, layout{Layout::contiguous(sizes)}, dtype{type} {}

  const Shape& shape() const { return layout.shape; }
  Device device() const { return storage->device(); }

  std::size_t nbytes() const {
    return static_cast<std::size_t>(layout.numel()) * element_size(dtype);
  }

  std::size_t byte_offset() const {
    return static_cast<std::size_t>(layout.offset) * element_size(dtype);
  }

  /// The bare address of the first element. Order the access first.
  std::byte* data() const { return storage->data() + byte_offset(); }
};

/// Throws unless `shape` is one that a tensor of `dtype` can have.
inline void check_shape(const char* op, const Shape& shape, DType dtype) {
  for (const std::int64_t size : shape) {
    if (size < 0) fail<ShapeError>("{}: shape {} has a negative size", op, shape);
  }
  if (overflows_byte_count(shape, element_size(dtype))) {
    fail<ShapeError>("{}: shape {} of {} overflows a 64-bit byte count", op, shape, dtype);
  }
}

inline void check_not_read_only(const char* op, const TensorState& tensor) {
  if (tensor.storage->tenure() != Tenure::read_only) return;
  fail<Error>("{}: the tensor's borrowed memory is read-only; clone() it before writing to it", op);
}

/// Uninitialised and contiguous, on a resolved device.
DEVSEL_NOINLINE inline Handle allocate(const char* op, const Shape& shape, DType dtype,
                                       Device device) {
  check_shape(op, shape, dtype);
  const std::size_t bytes = static_cast<std::size_t>(shape.numel()) * element_size(dtype);
  return std::make_shared<TensorState>(make_storage(bytes, device), shape, dtype);
}

inline Handle allocate_pinned(const char* op, const Shape& shape, DType dtype) {
  check_shape(op, shape, dtype);
  const std::size_t bytes = static_cast<std::size_t>(shape.numel()) * element_size(dtype);
  return std::make_shared<TensorState>(make_pinned_storage(bytes), shape, dtype);
}

/// The same memory under `layout`, with no tie to the autograd graph.
DEVSEL_NOINLINE inline Handle alias(const TensorState& tensor, const Layout& layout) {
  return std::make_shared<TensorState>(tensor.storage, layout, tensor.dtype);
}

}  // namespace devsel::detail
