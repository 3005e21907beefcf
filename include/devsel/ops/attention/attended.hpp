#pragma once

#include <devsel/tensor/tensor.hpp>

namespace devsel {

template <FloatingPoint T>
struct Attended {
  Tensor<T> output;
  Tensor<T> weights;  ///< After dropout.
};

}  // namespace devsel
