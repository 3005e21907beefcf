#pragma once

#include <cstdint>

#include <devsel/ops/reduction/dims.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {

template <FloatingPoint T>
Tensor<T> softmax(const Tensor<T>& x, std::int64_t dim);

template <FloatingPoint T>
Tensor<T> log_softmax(const Tensor<T>& x, std::int64_t dim);

/// The softmax of -x.
template <FloatingPoint T>
Tensor<T> softmin(const Tensor<T>& x, std::int64_t dim);

/// log(sum(exp(x))), without overflow. Elements of -infinity get no gradient, even if all are so.
template <FloatingPoint T>
Tensor<T> logsumexp(const Tensor<T>& x, const Dims& dims, bool keepdim = false);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/softmax/softmax-inl.hpp>
#endif
