#pragma once

#include <concepts>

#include <devsel/autograd/autocast_mode.hpp>
#include <devsel/core/format.hpp>
#include <devsel/ops/matmul/half_product.hpp>

namespace devsel {

/// Until the scope ends, this thread's float products, convolutions and attention round their
/// operands to `dtype`, and so do their gradients, whenever backward runs. All tensors stay float.
class Autocast : detail::AutocastScope {
 public:
  /// `dtype` is bfloat16 or float16, or float32 to suspend an outer scope. It is a template, so
  /// that other programs do not compile its kernels.
  template <HalfPrecision Brain = BFloat16, HalfPrecision Ieee = Half>
  [[nodiscard]] explicit Autocast(DType dtype = DType::bfloat16, bool enabled = true)
      : AutocastScope{enabled ? mode_for<Brain, Ieee>(dtype) : nullptr} {}

 private:
  template <HalfPrecision Brain, HalfPrecision Ieee>
  static const detail::AutocastMode* mode_for(DType dtype) {
    if (dtype == dtype_of<Brain>) return detail::autocast_to<Brain>();
    if (dtype == dtype_of<Ieee>) return detail::autocast_to<Ieee>();
    if (dtype == DType::float32) return nullptr;
    detail::fail<Error>("Autocast: expected bfloat16, float16 or float32, not {}", dtype);
  }
};

/// Whether this thread is inside an Autocast scope that rounds.
inline bool is_autocast_enabled() { return detail::autocast_mode != nullptr; }

}  // namespace devsel
