#pragma once

// The product of two matrices, or of two equal batches of them, whose sizes already agree.

#include <devsel/backend/cpu/gemm/gemm.hpp>
#include <devsel/ops/matmul/batch.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

template <class T>
Matrices<T> read_matrices(Launch& launch, const Tensor<T>& x) {
  const Shape& strides = handle_of(x)->layout.strides;
  return {launch.read(x), strides.dim() == 3 ? strides[0] : 0, strides[-2], strides[-1]};
}

template <class T>
Gemm<T> gemm_of(Launch& launch, const Tensor<T>& out, const Tensor<T>& a, const Tensor<T>& b,
                const Tensor<T>& bias = {}) {
  const Shape& shape = handle_of(out)->shape();
  return {.batch = shape.product(0, shape.dim() - 2),
          .m = shape[-2],
          .n = shape[-1],
          .k = handle_of(a)->shape()[-1],
          .a = read_matrices(launch, a),
          .b = read_matrices(launch, b),
          .bias = launch.read(bias),
          .out = launch.write(out)};
}

/// a x b + bias, for operands of any strides. Records no gradient.
template <class T>
Tensor<T> product(const char* op, const Tensor<T>& a, const Tensor<T>& b,
                  const Tensor<T>& bias = {}) {
  Shape shape = a.shape();
  shape[-1] = b.size(-1);
  const Tensor<T> out = allocate<T>(op, shape, a.device());
  const Tensor<T> offsets = as_contiguous(op, bias);

  Launch launch{op, a.device()};
  launch.run(gemm_of(launch, out, a, b, offsets));
  return out;
}

/// `x` broadcast to `batch`, as one batch of matrices.
template <class T>
Tensor<T> stacked_matrices(const Tensor<T>& x, const Shape& batch) {
  return x.expand(with_matrix(batch, x.size(-2), x.size(-1)))
      .reshape({batch.numel(), x.size(-2), x.size(-1)});
}

}  // namespace devsel::detail
