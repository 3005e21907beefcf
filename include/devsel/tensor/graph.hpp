#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <devsel/tensor/state.hpp>

namespace devsel {
namespace detail {
DEVSEL_EXPORT inline thread_local bool grad_enabled = true;
}  // namespace detail

/// Whether this thread records ops for backward.
inline bool is_grad_enabled() { return detail::grad_enabled; }

/// Stops this thread from recording ops until the scope ends: `with torch.no_grad()`.
class [[nodiscard]] NoGrad {
 public:
  NoGrad() : outer_{std::exchange(detail::grad_enabled, false)} {}
  ~NoGrad() { detail::grad_enabled = outer_; }
  NoGrad(const NoGrad&) = delete;
  NoGrad& operator=(const NoGrad&) = delete;

 private:
  bool outer_;
};

namespace detail {

/// Where the gradient for one input of an op goes: to the op that made the input, or to a leaf.
struct Edge {
  std::shared_ptr<Node> node;
  Handle leaf;
  Shape shape;
  Device device;
};

/// An input of a recorded op, and the rule that turns the output's gradient into the input's. The
/// result may be a broadcast of the input's shape, and may be on another device.
struct Branch {
  Edge edge;
  std::function<Handle(const Handle&)> rule;
  bool holds_tensors;  ///< If so, the rule is freed once it has run.

  template <class Rule>
  Branch(Edge target, Rule gradient)
      : edge{std::move(target)},
        rule{std::move(gradient)},
        holds_tensors{!std::is_trivially_destructible_v<Rule>} {}
};

/// One recorded op.
struct Node {
  const char* op;
  std::vector<Branch> branches;
  std::int64_t depth = 1;  ///< Greater than that of every node it leads to.

  Node(const char* name, std::vector<Branch> inputs) : op{name}, branches{std::move(inputs)} {
    for (const Branch& branch : branches) {
      if (branch.edge.node) depth = std::max(depth, branch.edge.node->depth + 1);
    }
  }

  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  // The outermost destructor frees the rest in a loop, or a deep graph would overflow the stack.
  ~Node() {
    thread_local std::vector<std::vector<Branch>>* backlog = nullptr;
    if (backlog != nullptr) {
      backlog->push_back(std::move(branches));
      return;
    }

    std::vector<std::vector<Branch>> waiting;
    backlog = &waiting;
    branches.clear();
    while (!waiting.empty()) {
      const std::vector<Branch> next = std::move(waiting.back());
      waiting.pop_back();
    }
    backlog = nullptr;
  }
};

/// The tensor whose history this one follows: its base if it is a view, else itself.
inline const Handle& root_of(const Handle& tensor) {
  // Module::to gives a parameter new storage, and leaves the views of the old one behind.
  const bool is_view = tensor->base && tensor->base->storage == tensor->storage;
  return is_view ? tensor->base : tensor;
}

inline bool requires_grad(const Handle& tensor) {
  const TensorState& root = *root_of(tensor);
  return root.is_trainable_leaf || root.node != nullptr;
}

/// Whether an op on this input must be recorded.
inline bool is_recorded(const Handle& tensor) {
  return tensor != nullptr && requires_grad(tensor) && grad_enabled;
}

/// The same memory under `layout`, through which gradients flow back.
inline Handle view_of(const Handle& tensor, const Layout& layout) {
  Handle view = alias(*tensor, layout);
  if (grad_enabled && is_floating_point(tensor->dtype)) view->base = root_of(tensor);
  return view;
}

}  // namespace detail
}  // namespace devsel
