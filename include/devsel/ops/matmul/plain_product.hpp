#pragma once

// The product in a type that has kernels of its own.

#include <devsel/backend/cpu/gemm/gemm.hpp>
#include <devsel/tensor/tensor.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

template <class T>
Matrices<T> read_matrices(Launch& launch, const TensorState& x) {
  const Shape& strides = x.layout.strides;
  return {launch.read<T>(x), strides.dim() == 3 ? strides[0] : 0, strides[-2], strides[-1]};
}

template <class T>
Gemm<T> gemm_of(Launch& launch, const Tensor<T>& out, const Tensor<T>& a, const Tensor<T>& b,
                const Tensor<T>& bias = {}) {
  const Shape& shape = handle_of(out)->shape();
  return {.batch = shape.product(0, shape.dim() - 2),
          .m = shape[-2],
          .n = shape[-1],
          .k = handle_of(a)->shape()[-1],
          .a = read_matrices<T>(launch, *handle_of(a)),
          .b = read_matrices<T>(launch, *handle_of(b)),
          .bias = launch.read(bias),
          .out = launch.write(out)};
}

/// a x b + bias, for operands of any strides. Records no gradient.
template <class T>
Tensor<T> plain_product(const char* op, const Tensor<T>& a, const Tensor<T>& b,
                        const Tensor<T>& bias = {}) {
  Shape shape = a.shape();
  shape[-1] = b.size(-1);
  const Tensor<T> out = allocate<T>(op, shape, a.device());
  const Tensor<T> offsets = as_contiguous(op, bias);

  Launch launch{op, a.device()};
  launch.run(gemm_of(launch, out, a, b, offsets));
  return out;
}

}  // namespace devsel::detail
