#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <devsel/autograd/autocast_mode.hpp>
#include <devsel/autograd/grad_mode.hpp>
#include <devsel/autograd/rule.hpp>
#include <devsel/autograd/view_geometry.hpp>
#include <devsel/tensor/untyped/state.hpp>

namespace devsel::detail {

/// The view through which an op used a tensor.
struct ViewUse {
  Layout base;
  Layout view;
  std::shared_ptr<Lineage> lineage;
};

/// Where the gradient for one input of an op goes: to an output of the op that made the input, or
/// to a leaf. For a view, it goes to the base as it was at that time.
struct Edge {
  std::shared_ptr<Node> node;
  int output = 0;
  Handle leaf;
  Shape shape;
  Device device;
  std::unique_ptr<ViewUse> through;

  /// The node or the leaf. It is null for an input that needs no gradient.
  const void* target() const { return node ? static_cast<const void*>(node.get()) : leaf.get(); }
};

/// One input of a recorded op.
struct Branch {
  Edge edge;
  Rule rule;
  std::vector<Branch> freed_after = {};  ///< Links the branches that ~Node has yet to free.
};

/// One recorded op.
struct Node {
  const char* op;
  std::vector<Branch> branches;
  std::int64_t depth = 1;  ///< Greater than that of every node it leads to.
  int outputs = 1;
  bool is_joint = false;  ///< Whether the first branch's rule serves all the branches.
  const AutocastMode* autocast = autocast_mode;
  Retained retained;

  Node(const char* name, std::vector<Branch> inputs);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();
};

/// The tensor whose history this one follows: its base if it is a view, else itself.
inline const Handle& root_of(const Handle& tensor) {
  // Module::to gives a parameter new storage, so earlier views of it stop being views.
  const bool is_view = tensor->base && tensor->base->storage == tensor->storage;
  return is_view ? tensor->base : tensor;
}

const Handle& root_of(Handle&&) = delete;

inline bool requires_grad(const Handle& tensor) {
  const TensorState& root = *root_of(tensor);
  return root.is_trainable_leaf || root.node != nullptr;
}

/// If set, it is told of each use of a trainable leaf that no module has listed. The address of its
/// argument is where the user keeps that tensor.
DEVSEL_SINGLETON inline thread_local void (*on_unlisted_leaf)(const Handle&) = nullptr;

/// Whether an op on this input must be recorded.
bool is_recorded(const Handle& tensor);

/// Where to send the gradient of a tensor that requires grad.
Edge edge_to(const Handle& tensor);

/// A view of `tensor` with another layout. Unlike with alias, gradients flow back through it.
Handle view_of(const Handle& tensor, const Layout& layout);

/// Like view_of, for a layout that may reach beyond `tensor`. It checks that.
Handle restrided(const Handle& tensor, const Layout& layout);

/// Whether nothing else refers to this gradient's memory, so that it can be changed in place.
bool is_unshared(const Handle& grad);

/// Whether it is also contiguous and fills that memory, so that it can be kept without a copy.
bool is_exclusive(const Handle& grad);

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/autograd/graph-inl.hpp>
#endif
