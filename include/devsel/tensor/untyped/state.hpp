#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <devsel/core/dtype.hpp>
#include <devsel/core/layout.hpp>
#include <devsel/runtime/memory/storage.hpp>

namespace devsel::detail {

struct Lineage;
struct Node;
struct TensorState;

/// The library's internal reference to a tensor of any dtype. Copies refer to the same tensor.
using Handle = std::shared_ptr<TensorState>;

/// Tensors that want to keep their gradients, though they are not leaves.
using Retained = std::vector<std::weak_ptr<TensorState>>;

struct TensorState {
  std::shared_ptr<Storage> storage;
  Layout layout;
  DType dtype;

  bool is_trainable_leaf = false;
  /// Set by requires_grad_(false), so Members::parameter leaves it frozen.
  bool was_frozen = false;
  bool is_indexed_copy =
      false;               ///< Made by indexing with a tensor, which users may take for a view.
  bool is_listed = false;  ///< Whether some module's members() has named it.

  int output = 0;                    ///< Which output of `node` it is.
  std::shared_ptr<Node> node;        ///< Its grad_fn: the op that made it, if that was recorded.
  Handle base;                       ///< For a view, the tensor whose autograd history it shares.
  std::shared_ptr<Lineage> lineage;  ///< For a view that requires grad.
  Retained retained;                 ///< For a leaf: among its views.
  Handle grad;

  TensorState(std::shared_ptr<Storage> memory, const Layout& places, DType type)
      : storage{std::move(memory)}, layout{places}, dtype{type} {}

  /// Gives the tensor a contiguous layout.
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

  /// The raw address of the first element. This does not synchronise; the caller must.
  std::byte* data() const {
    return storage->data() == nullptr ? nullptr : storage->data() + byte_offset();
  }
};

/// Throws unless `shape` is one that a tensor of `dtype` can have.
void check_shape(const char* op, const Shape& shape, DType dtype);

void check_same_device(const char* op, Device a, Device b);

void check_not_read_only(const char* op, const TensorState& tensor);

/// An uninitialised, contiguous tensor. `device` must come from resolve().
Handle allocate(const char* op, const Shape& shape, DType dtype, Device device);

Handle allocate_pinned(const char* op, const Shape& shape, DType dtype);

/// Makes every handle to `tensor` refer to the memory of `other`, which has the same shape and
/// dtype.
inline void take_memory(TensorState& tensor, const TensorState& other) {
  tensor.storage = other.storage;
  tensor.layout = other.layout;
}

/// A tensor over the same memory with another layout, detached from the autograd graph.
Handle alias(const TensorState& tensor, const Layout& layout);

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/tensor/untyped/state-inl.hpp>
#endif
