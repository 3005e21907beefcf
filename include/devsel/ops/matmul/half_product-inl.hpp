#pragma once

#include <devsel/backend/cpu/narrow/half_gemm.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/ops/matmul/half_product.hpp>
#include <devsel/ops/matmul/plain_product.hpp>
#include <devsel/tensor/untyped/copy.hpp>
#include <devsel/tensor/untyped/views.hpp>

namespace devsel::detail {

/// Like with_precision, but a transposed matrix stays transposed, and a repeated one is converted
/// once.
inline Handle matrices_as(const char* op, const TensorState& x, DType dtype) {
  const bool is_transposed = x.layout.strides[-2] == 1 && x.layout.strides[-1] > 1;
  Layout source = is_transposed ? transposed(x.layout, -2, -1) : x.layout;
  const Shape shape = source.shape;
  if (source.dim() == 3 && source.strides[0] == 0) source.shape[0] = smaller(shape[0], 1);

  Handle copy = with_precision(op, *alias(x, source), dtype);
  copy->layout = expanded(copy->layout, shape, dtype);
  if (is_transposed) copy->layout = transposed(copy->layout, -2, -1);
  return copy;
}

template <HalfPrecision W>
Handle half_product(const char* op, const TensorState& a, const TensorState& b, const Handle& bias,
                    DType result) {
  Shape shape = a.shape();
  shape[-1] = b.shape()[-1];
  Handle out = allocate(op, shape, result, a.device());
  const Handle offsets = bias != nullptr ? as_contiguous(op, bias) : nullptr;

  bool is_done = false;
  if (a.layout.numel() > 0) {
    Launch launch{op, a.device()};
    launch.run(HalfGemm{.operands = dtype_of<W>,
                        .result = result,
                        .batch = shape.product(0, shape.dim() - 2),
                        .m = shape[-2],
                        .n = shape[-1],
                        .k = a.shape()[-1],
                        .a = read_matrices<std::uint16_t>(launch, a),
                        .b = read_matrices<std::uint16_t>(launch, b),
                        .bias = offsets != nullptr ? launch.read<void>(*offsets) : nullptr,
                        .out = launch.write<void>(*out),
                        .is_done = &is_done});
  }
  if (is_done) return out;

  // Products of widened operands are exact, so the float kernels give the same sums.
  out = nullptr;
  const Tensor<float> wide =
      plain_product(op, Tensor<float>{matrices_as(op, a, DType::float32)},
                    Tensor<float>{matrices_as(op, b, DType::float32)},
                    Tensor<float>{offsets != nullptr ? widened(op, offsets) : nullptr});
  return result == DType::float32 ? handle_of(wide) : with_precision(op, *handle_of(wide), result);
}

template <HalfPrecision W>
const AutocastMode* autocast_to() {
  static constexpr AutocastMode mode{
      .dtype = dtype_of<W>,
      .round = [](const char* op,
                  const TensorState& x) { return widened(op, with_precision(op, x, dtype_of<W>)); },
      .multiply =
          [](const char* op, const TensorState& a, const TensorState& b, const Handle& bias) {
            return half_product<W>(op, *matrices_as(op, a, dtype_of<W>),
                                   *matrices_as(op, b, dtype_of<W>), bias, DType::float32);
          }};
  return &mode;
}

DEVSEL_INSTANTIATE(half_product<Half>);
DEVSEL_INSTANTIATE(half_product<BFloat16>);
DEVSEL_INSTANTIATE(autocast_to<Half>);
DEVSEL_INSTANTIATE(autocast_to<BFloat16>);

}  // namespace devsel::detail
