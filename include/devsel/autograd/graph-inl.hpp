#pragma once

#include <algorithm>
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

DEVSEL_COLD DEVSEL_INLINE void reject_stale_view(const TensorState& view) {
  fail<Error>("this view of a parameter was taken before its module moved to {}; take it again",
              view.base->device());
}

DEVSEL_NOINLINE DEVSEL_INLINE Handle view_of(const Handle& tensor, const Layout& layout) {
  Handle view = alias(*tensor, layout);
  if (grad_enabled && is_differentiable(tensor->dtype))
    view->base = tensor->base ? tensor->base : tensor;
  return view;
}

}  // namespace devsel::detail
