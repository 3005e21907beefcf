#pragma once

#include <cstdint>

#include <devsel/tensor/tensor.hpp>

namespace devsel {

template <FloatingPoint T>
Tensor<T> softmax(const Tensor<T>& x, std::int64_t dim);

template <FloatingPoint T>
Tensor<T> log_softmax(const Tensor<T>& x, std::int64_t dim);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/softmax/softmax-inl.hpp>
#endif
