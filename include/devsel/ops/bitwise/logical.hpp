#pragma once

#include <devsel/ops/comparison/comparison.hpp>

// Logic on tensors of any element types, in which whatever is not zero is true.

namespace devsel {

template <Element T, Element U>
Tensor<bool> logical_and(const Tensor<T>& a, const Tensor<U>& b) {
  return a.template to<bool>() & b.template to<bool>();
}

template <Element T, Element U>
Tensor<bool> logical_or(const Tensor<T>& a, const Tensor<U>& b) {
  return a.template to<bool>() | b.template to<bool>();
}

template <Element T, Element U>
Tensor<bool> logical_xor(const Tensor<T>& a, const Tensor<U>& b) {
  return a.template to<bool>() ^ b.template to<bool>();
}

template <Element T>
Tensor<bool> logical_not(const Tensor<T>& x) {
  return x == T{0};
}

}  // namespace devsel
