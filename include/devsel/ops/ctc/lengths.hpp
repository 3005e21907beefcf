#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include <devsel/tensor/tensor.hpp>

namespace devsel::detail {

/// A length for each sequence: a tensor of integers on any device, a vector, or a braced list.
struct CtcLengths {
  CtcLengths(std::initializer_list<Integer> lengths) {
    for (const std::int64_t length : lengths) list.push_back(length);
  }

  template <std::integral T>
  CtcLengths(const std::vector<T>& lengths) : list(lengths.begin(), lengths.end()) {}

  template <std::integral T>
  CtcLengths(const Tensor<T>& lengths) : tensor{lengths.template to<std::int64_t>()} {}

  std::vector<std::int64_t> list;  ///< Used if `tensor` is undefined.
  Tensor<std::int64_t> tensor;
};

}  // namespace devsel::detail
