#pragma once

#include <memory>
#include <vector>

#include <devsel/autograd/autocast_mode.hpp>
#include <devsel/tensor/untyped/state.hpp>

namespace devsel::detail {

/// Like `widened`, with a gradient.
Handle widened_with_gradient(const Handle& x);

/// Lets a float op serve half precision, with gradients: its operands are widened, and its results
/// narrowed. If the op saves an operand for backward, the float copy is freed all the same, and is
/// made again when it is needed.
class Widening {
 public:
  Widening() = default;

  /// Frees the copies. No result may still be in use that did not pass through `narrow`.
  ~Widening();

  Widening(const Widening&) = delete;
  Widening& operator=(const Widening&) = delete;

  /// A float copy, or the tensor itself if it is null or not of half precision.
  Handle widen(const Handle& x);

  /// A copy of a float result as `dtype`, or null for null.
  Handle narrow(const Handle& result, DType dtype) const;

 private:
  class Memory;

  std::shared_ptr<std::vector<std::weak_ptr<Memory>>> saved_;
  AutocastScope exempt_{nullptr};
};

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/autograd/widening-inl.hpp>
#endif
