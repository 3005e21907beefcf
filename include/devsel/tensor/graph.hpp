#pragma once

#include <algorithm>
#include <cstdint>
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
class NoGrad {
 public:
  [[nodiscard]] NoGrad() : outer_{std::exchange(detail::grad_enabled, false)} {}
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

/// Turns the gradient of an op's output into that of one input. The result may be a broadcast of
/// the input's shape, and may be on another device.
///
/// std::function would take far longer to compile. So would a virtual function: GCC optimises each
/// override that it has seen, whether or not the program uses that op.
class Rule {
 public:
  template <class Function>
  explicit Rule(Function function)
      : function_{new Function{std::move(function)}, &destroy<Function>},
        apply_{&apply<Function>},
        holds_tensors_{!std::is_trivially_destructible_v<Function>} {}

  Handle operator()(const Handle& grad) const { return apply_(function_.get(), grad); }

  /// Frees what the rule saved. One that saved nothing can run again.
  void release() {
    if (holds_tensors_) function_.reset();
  }

  bool is_released() const { return function_ == nullptr; }

 private:
  template <class Function>
  static Handle apply(const void* function, const Handle& grad) {
    return (*static_cast<const Function*>(function))(grad);
  }

  template <class Function>
  static void destroy(void* function) {
    delete static_cast<Function*>(function);
  }

  std::unique_ptr<void, void (*)(void*)> function_;
  Handle (*apply_)(const void*, const Handle&);
  bool holds_tensors_;
};

/// One input of a recorded op.
struct Branch {
  Edge edge;
  Rule rule;
  std::vector<Branch> freed_after = {};  ///< Chains those that ~Node has yet to free.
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
  // It allocates nothing, since it may be running because memory has run out.
  ~Node() {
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
};

/// The tensor whose history this one follows: its base if it is a view, else itself.
inline const Handle& root_of(const Handle& tensor) {
  // Module::to gives a parameter new storage, and leaves the views of the old one behind.
  const bool is_view = tensor->base && tensor->base->storage == tensor->storage;
  return is_view ? tensor->base : tensor;
}
const Handle& root_of(Handle&&) = delete;

inline bool requires_grad(const Handle& tensor) {
  const TensorState& root = *root_of(tensor);
  return root.is_trainable_leaf || root.node != nullptr;
}

/// Whether an op on this input must be recorded.
inline bool is_recorded(const Handle& tensor) {
  if (tensor == nullptr || !grad_enabled) return false;
  if (requires_grad(tensor)) return true;

  if (tensor->base && tensor->base->is_trainable_leaf) {
    fail<Error>("this view of a parameter was taken before its module moved to {}; take it again",
                tensor->base->device());
  }
  return false;
}

/// The same memory under `layout`, through which gradients flow back.
DEVSEL_NOINLINE inline Handle view_of(const Handle& tensor, const Layout& layout) {
  Handle view = alias(*tensor, layout);
  if (grad_enabled && is_differentiable(tensor->dtype))
    view->base = tensor->base ? tensor->base : tensor;
  return view;
}

}  // namespace detail
}  // namespace devsel
