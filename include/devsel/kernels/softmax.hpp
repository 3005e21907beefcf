#pragma once

#include <concepts>
#include <cstdint>

namespace devsel::detail {

/// The softmax of each row of a contiguous matrix, or its logarithm.
template <std::floating_point T>
struct Softmax {
  T* out;
  const T* in;
  std::int64_t rows;
  std::int64_t length;
  bool logarithm;
};

}  // namespace devsel::detail
