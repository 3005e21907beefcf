#pragma once

#include <cstdint>

#include <devsel/tensor/tensor.hpp>

namespace devsel {

/// The running sums along `dim`. Floats are summed in double; integers and bools give int64.
template <Element T>
Tensor<detail::SumOf<T>> cumsum(const Tensor<T>& x, std::int64_t dim);

/// The running products along `dim`, in the same types. The gradient is right at zeros too.
template <Element T>
Tensor<detail::SumOf<T>> cumprod(const Tensor<T>& x, std::int64_t dim);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/scan/scan-inl.hpp>
#endif
