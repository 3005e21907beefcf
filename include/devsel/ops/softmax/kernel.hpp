#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/op_list.hpp>

namespace devsel::detail {

/// The softmax of each row of a contiguous matrix, or its logarithm.
template <FloatingPoint T>
struct Softmax {
  T* out;
  const T* in;
  std::int64_t rows;
  std::int64_t length;
  bool logarithm;
};

/// The gradient of those rows, from their softmax or its logarithm.
template <FloatingPoint T>
struct SoftmaxGradient {
  T* out;
  const T* grad;
  const T* result;
  std::int64_t rows;
  std::int64_t length;
  bool logarithm;
};

using SoftmaxKernels = TypedOps<Softmax, SoftmaxGradient>;

}  // namespace devsel::detail
