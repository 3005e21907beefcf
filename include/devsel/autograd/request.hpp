#pragma once

// Gradients of tensors that the caller names, whether or not they are leaves.

#include <vector>

#include <devsel/autograd/graph.hpp>

namespace devsel::detail {

/// Has later backward passes keep the tensor's gradient.
void retain_grad(const Handle& tensor);

/// The gradients of `inputs`, or null for one that `outputs` do not depend on. It changes no
/// grad().
std::vector<Handle> requested_gradients(const std::vector<Handle>& outputs,
                                        const std::vector<Handle>& grads,
                                        const std::vector<Handle>& inputs, bool retain_graph);

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/autograd/request-inl.hpp>
#endif
