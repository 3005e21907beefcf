#pragma once

#include <mutex>

#include <devsel/tensor/untyped/state.hpp>

namespace devsel::detail {

/// Lets several threads run backward into the same leaves.
DEVSEL_SINGLETON inline std::mutex leaf_gradients_mutex;

/// Checks the gradient that a pass is to start from, and makes the 1 that a null one stands for.
Handle starting_gradient(const char* op, const Handle& tensor, Handle grad);

/// Runs the backward pass. A null `grad` means 1, and is allowed only for a one-element tensor.
void backward(const Handle& tensor, Handle grad, bool retain_graph);

/// Releases the leaf's gradient if `set_to_none`, and otherwise fills it with zeros.
void clear_grad(TensorState& leaf, bool set_to_none);

void set_requires_grad(const Handle& tensor, bool required);

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/autograd/backward-inl.hpp>
#endif
