#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <devsel/autograd/grad_mode.hpp>
#include <devsel/autograd/graph.hpp>
#include <devsel/core/format.hpp>
#include <devsel/tensor/untyped/state.hpp>

namespace devsel::detail {

DEVSEL_INLINE Node::Node(const char* name, std::vector<Branch> inputs)
    : op{name}, branches{std::move(inputs)} {
  for (const Branch& branch : branches) {
    if (branch.edge.node) depth = std::max(depth, branch.edge.node->depth + 1);
  }
}

// The outermost destructor frees the other nodes in a loop, since recursion would overflow the
// stack on a deep graph. It allocates nothing, since it may be running because memory has run out.
DEVSEL_INLINE Node::~Node() {
  thread_local std::vector<Branch>* backlog = nullptr;
  if (backlog != nullptr) {
    if (branches.empty()) return;
    branches.front().freed_after.swap(*backlog);
    backlog->swap(branches);
    return;
  }

  backlog = &branches;
  while (!branches.empty()) {
    std::vector<Branch> next;
    next.swap(branches);
    branches.swap(next.front().freed_after);
  }
  backlog = nullptr;
}

DEVSEL_NOINLINE DEVSEL_INLINE bool is_recorded(const Handle& tensor) {
  if (tensor == nullptr || !grad_enabled) return false;

  if (tensor->is_trainable_leaf && !tensor->is_listed && on_unlisted_leaf != nullptr) {
    on_unlisted_leaf(tensor);
  }
  if (requires_grad(tensor)) return true;

  if (tensor->base && tensor->base->is_trainable_leaf) {
    fail<Error>("this view of a parameter was taken before its module moved to {}; take it again",
                tensor->base->device());
  }
  return false;
}

DEVSEL_INLINE Edge edge_to(const Handle& tensor) {
  const Handle& root = root_of(tensor);
  Edge edge{root->node,      root->output,   root->node ? nullptr : root,
            tensor->shape(), root->device(), nullptr};
  if (root != tensor) {
    edge.through =
        std::make_unique<ViewUse>(ViewUse{root->layout, tensor->layout, tensor->lineage});
  }
  return edge;
}

DEVSEL_NOINLINE DEVSEL_INLINE Handle view_of(const Handle& tensor, const Layout& layout) {
  Handle view = alias(*tensor, layout);
  if (!grad_enabled || !is_floating_point(tensor->dtype)) return view;

  view->base = tensor->base ? tensor->base : tensor;
  if (requires_grad(tensor) && is_recorded(tensor))
    view->lineage = std::make_shared<Lineage>(tensor->lineage);
  return view;
}

DEVSEL_INLINE Handle restrided(const Handle& tensor, const Layout& layout) {
  const auto capacity =
      static_cast<std::int64_t>(tensor->storage->bytes() / element_size(tensor->dtype));
  const Layout& root = root_of(tensor)->layout;
  const auto lies_in = [&](std::int64_t first, std::int64_t count) {
    return layout.numel() == 0 ||
           (layout.offset >= first && layout.offset + layout.span() <= first + count);
  };

  if (lies_in(root.offset, root.span())) return view_of(tensor, layout);
  if (lies_in(0, capacity) && !is_recorded(tensor)) return alias(*tensor, layout);
  fail<ShapeError>(
      "as_strided: shape {} with strides {} from offset {} reaches outside the tensor's memory",
      layout.shape, layout.strides, layout.offset);
}

DEVSEL_INLINE bool is_unshared(const Handle& grad) {
  return grad.use_count() == 1 && grad->storage.use_count() == 1 &&
         grad->storage->ownership() == Ownership::owned && !requires_grad(grad);
}

DEVSEL_INLINE bool is_exclusive(const Handle& grad) {
  return is_unshared(grad) && grad->layout.is_contiguous() &&
         grad->nbytes() == grad->storage->bytes();
}

}  // namespace devsel::detail
