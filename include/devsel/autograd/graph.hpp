#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <devsel/autograd/grad_mode.hpp>
#include <devsel/tensor/untyped/state.hpp>

namespace devsel::detail {

/// Where the gradient for one input of an op goes: to the op that made the input, or to a leaf.
struct Edge {
  std::shared_ptr<Node> node;
  Handle leaf;
  Shape shape;
  Device device;
};

/// A backward function: it turns the gradient of an op's output into that of one input. The result
/// may have a shape that the input broadcasts to, and may be on another device.
///
/// The type is erased by hand because std::function takes far longer to compile. So does a virtual
/// function: GCC optimises every override that it sees, whether or not the program uses that op.
class Rule {
 public:
  template <class Function>
  explicit Rule(Function function)
      : function_{new Function{std::move(function)}, &destroy<Function>},
        apply_{&apply<Function>},
        holds_tensors_{!std::is_trivially_destructible_v<Function>} {}

  Handle operator()(const Handle& grad) const { return apply_(function_.get(), grad); }

  /// Frees the tensors that the rule saved. A rule that saved none can still run again.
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
  std::vector<Branch> freed_after = {};  ///< Links the branches that ~Node has yet to free.
};

/// One recorded op.
struct Node {
  const char* op;
  std::vector<Branch> branches;
  std::int64_t depth = 1;  ///< Greater than that of every node it leads to.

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

/// Throws the error for using a view of a parameter that has since moved to another device.
[[noreturn]] void reject_stale_view(const TensorState& view);

/// Whether an op on this input must be recorded.
inline bool is_recorded(const Handle& tensor) {
  if (tensor == nullptr || !grad_enabled) return false;
  if (requires_grad(tensor)) return true;

  if (tensor->base && tensor->base->is_trainable_leaf) reject_stale_view(*tensor);
  return false;
}

/// A view of `tensor` with another layout. Unlike with alias, gradients flow back through it.
Handle view_of(const Handle& tensor, const Layout& layout);

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/autograd/graph-inl.hpp>
#endif
