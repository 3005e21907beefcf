#pragma once

// How float kernels serve half precision and Autocast.

#include <devsel/autograd/autocast_mode.hpp>
#include <devsel/autograd/widening.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel::detail {

template <class X>
const X& wide_argument(Widening& /*widening*/, const X& argument) {
  return argument;  // NOLINT(bugprone-return-const-ref-from-parameter): it is passed on at once.
}

template <HalfPrecision T>
Tensor<float> wide_argument(Widening& widening, const Tensor<T>& x) {
  return Tensor<float>{widening.widen(handle_or_null(x))};
}

template <HalfPrecision T>
Tensor<T> narrow_result(const Widening& widening, const Tensor<float>& result) {
  return Tensor<T>{widening.narrow(handle_or_null(result), dtype_of<T>)};
}

template <HalfPrecision T, template <class> class WithIndices>
  requires requires(WithIndices<float> result) { result.indices; }
WithIndices<T> narrow_result(const Widening& widening, const WithIndices<float>& result) {
  return {narrow_result<T>(widening, result.values), result.indices};
}

/// `float_op(arguments...)`, with each tensor of T widened, and the result rounded once.
template <HalfPrecision T, class FloatOp, class... Arguments>
auto computed_wide(FloatOp float_op, const Arguments&... arguments) {
  Widening widening;
  return narrow_result<T>(widening, float_op(wide_argument(widening, arguments)...));
}

/// An operand of a kernel that multiplies, as Autocast rounds it, or else the tensor itself.
/// Records no gradient.
template <class T>
Tensor<T> autocast_operand([[maybe_unused]] const char* op, const Tensor<T>& x) {
  if constexpr (std::same_as<T, float>) {
    if (autocast_mode != nullptr) return Tensor<T>{autocast_mode->round(op, *handle_of(x))};
  }
  return x;
}

}  // namespace devsel::detail
