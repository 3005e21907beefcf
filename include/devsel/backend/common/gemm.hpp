#pragma once

#include <cstdint>

#include <devsel/backend/common/op_list.hpp>
#include <devsel/core/dtype.hpp>

namespace devsel::detail {

/// A batch of read-only matrices. Strides count elements, and any of them may be zero.
template <class T>
struct Matrices {
  const T* data;
  std::int64_t batch_stride;
  std::int64_t row_stride;
  std::int64_t column_stride;
};

/// out[batch, m, n] = a[batch, m, k] x b[batch, k, n] + bias[n]. Any size may be zero.
template <Number T>
struct Gemm {
  std::int64_t batch;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  Matrices<T> a;
  Matrices<T> b;
  const T* bias;  ///< Contiguous, or null.
  T* out;         ///< Contiguous and uninitialised.
};

/// The same for operands of half precision, summed in float. A device that has no kernel for the
/// case declines it, and writes nothing that matters.
struct HalfGemm {
  DType operands;
  DType result;  ///< Of the bias too. It is that of the operands, or float32.
  std::int64_t batch;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;  ///< No size is zero.
  Matrices<std::uint16_t> a;
  Matrices<std::uint16_t> b;
  const void* bias;
  void* out;
  bool* is_done;  ///< On the host.
};

enum class Activation : std::uint8_t { none, relu, tanh_gelu };

/// out = activation(a x b + bias), in one pass, if a library takes the case.
struct FusedGemm : GpuOnly {
  DType operands;
  DType result;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;  ///< No size is zero.
  Matrices<void> a;
  Matrices<void> b;
  const void* bias;
  void* out;
  Activation activation;
  bool* is_done;
};

}  // namespace devsel::detail
