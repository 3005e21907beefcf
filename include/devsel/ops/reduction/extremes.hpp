#pragma once

#include <cstdint>
#include <optional>

#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/reduction/dims.hpp>
#include <devsel/ops/reduction/kernel.hpp>
#include <devsel/tensor/tensor.hpp>

// The greatest and least elements, and where they are.

namespace devsel {

/// Selected elements and their indices along a dimension: `auto [values, indices] = sort(x)`.
template <Element T>
struct ValuesAndIndices {
  Tensor<T> values;
  Tensor<std::int64_t> indices;
};

namespace detail {

/// The maximum or minimum over `dims`. The gradient is shared equally among elements that tie.
template <Element T, class Reducer>
Tensor<T> extreme(const char* op, const Tensor<T>& x, const Dims& dims, bool keepdim);

/// The elements of `x` that `indices` names along `dim`, with a gradient.
template <Element T>
ValuesAndIndices<T> select_with_indices(const char* op, const Tensor<T>& x, int dim,
                                        Tensor<std::int64_t> indices);

/// The first extreme element along `dim`, and its index.
template <Element T, class Reducer>
ValuesAndIndices<T> extreme_along(const char* op, const Tensor<T>& x, std::int64_t dim,
                                  bool keepdim);

}  // namespace detail

/// The maximum over `dims`, or NaN if any of the elements is NaN.
template <Element T>
Tensor<T> amax(const Tensor<T>& x, const Dims& dims = {}, bool keepdim = false) {
  return detail::extreme<T, detail::Max>("amax", x, dims, keepdim);
}

template <Element T>
Tensor<T> amin(const Tensor<T>& x, const Dims& dims = {}, bool keepdim = false) {
  return detail::extreme<T, detail::Min>("amin", x, dims, keepdim);
}

template <Element T>
Tensor<T> max(const Tensor<T>& x) {
  return detail::extreme<T, detail::Max>("max", x, {}, false);
}

template <Element T>
Tensor<T> min(const Tensor<T>& x) {
  return detail::extreme<T, detail::Min>("min", x, {}, false);
}

/// As in PyTorch, of two tensors these are `maximum` and `minimum`.
template <Element T, class U>
Tensor<T> max(const Tensor<T>& a, const Tensor<U>& b) {
  return maximum(a, b);
}

template <Element T, class U>
Tensor<T> min(const Tensor<T>& a, const Tensor<U>& b) {
  return minimum(a, b);
}

/// The index of the first greatest element, or of the first NaN. With no `dim`, it is an index into
/// the flattened tensor.
template <Element T>
Tensor<std::int64_t> argmax(const Tensor<T>& x, std::optional<detail::Integer> dim = std::nullopt,
                            bool keepdim = false);

template <Element T>
Tensor<std::int64_t> argmin(const Tensor<T>& x, std::optional<detail::Integer> dim = std::nullopt,
                            bool keepdim = false);

/// The first greatest element along `dim`, or the first NaN, with its index. Only that element gets
/// the gradient, whereas amax shares it among ties.
template <Element T>
ValuesAndIndices<T> max(const Tensor<T>& x, detail::Integer dim, bool keepdim = false) {
  return detail::extreme_along<T, detail::ArgMax>("max", x, dim, keepdim);
}

template <Element T>
ValuesAndIndices<T> min(const Tensor<T>& x, detail::Integer dim, bool keepdim = false) {
  return detail::extreme_along<T, detail::ArgMin>("min", x, dim, keepdim);
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/reduction/extremes-inl.hpp>
#endif
