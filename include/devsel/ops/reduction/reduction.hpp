#pragma once

#include <cstdint>

#include <devsel/ops/reduction/dims.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {

/// Floats are summed in double; integers and bools give int64.
template <Element T>
Tensor<detail::SumOf<T>> sum(const Tensor<T>& x, const Dims& dims = {}, bool keepdim = false);

template <Element T>
  requires detail::HasMean<T>
Tensor<T> mean(const Tensor<T>& x, const Dims& dims = {}, bool keepdim = false);

template <Element T>
Tensor<detail::SumOf<T>> prod(const Tensor<T>& x, const Dims& dims = {}, bool keepdim = false);

struct VarianceOptions {
  std::int64_t correction = 1;  ///< The divisor is the number of elements minus this.
  bool keepdim = false;
};

template <FloatingPoint T>
Tensor<T> var(const Tensor<T>& x, const Dims& dims = {}, VarianceOptions options = {});

/// torch.std, under a name that does not hide namespace std.
template <FloatingPoint T>
Tensor<T> stddev(const Tensor<T>& x, const Dims& dims = {}, VarianceOptions options = {});

template <Element T>
Tensor<bool> any(const Tensor<T>& x, const Dims& dims = {}, bool keepdim = false);

template <Element T>
Tensor<bool> all(const Tensor<T>& x, const Dims& dims = {}, bool keepdim = false);

template <Element T>
Tensor<std::int64_t> count_nonzero(const Tensor<T>& x, const Dims& dims = {});

/// Whether the shapes and all the elements are the same.
template <class T, class U = T>
  requires detail::SameType<T, U> && Element<T>
bool equal(const Tensor<T>& a, const Tensor<U>& b);

/// Whether |a - b| <= atol + rtol * |b| everywhere.
template <class T, class U = T>
  requires detail::SameType<T, U> && Element<T>
bool allclose(const Tensor<T>& a, const Tensor<U>& b, double rtol = 1e-5, double atol = 1e-8,
              bool equal_nan = false);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/reduction/reduction-inl.hpp>
#endif
