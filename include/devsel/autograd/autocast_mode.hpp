#pragma once

#include <utility>

#include <devsel/tensor/untyped/state.hpp>

namespace devsel::detail {

/// What an Autocast scope does to float ops. They call it through these pointers, so that a program
/// with no such scope does not compile it.
struct AutocastMode {
  DType dtype;
  /// A float copy, with each value rounded.
  Handle (*round)(const char* op, const TensorState& x);

  /// a x b + bias in float, with `a` and `b` rounded. `bias` may be null.
  Handle (*multiply)(const char* op, const TensorState& a, const TensorState& b,
                     const Handle& bias);
};

/// Null outside any such scope. A recorded op remembers it for the backward pass.
DEVSEL_SINGLETON inline thread_local const AutocastMode* autocast_mode = nullptr;

/// Sets the mode until the scope ends. With null, it exempts an op that needs full precision.
class AutocastScope {
 public:
  explicit AutocastScope(const AutocastMode* mode) : outer_{std::exchange(autocast_mode, mode)} {}
  ~AutocastScope() { autocast_mode = outer_; }

  AutocastScope(const AutocastScope&) = delete;
  AutocastScope& operator=(const AutocastScope&) = delete;

 private:
  const AutocastMode* outer_;
};

}  // namespace devsel::detail
