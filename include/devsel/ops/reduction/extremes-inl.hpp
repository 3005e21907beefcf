#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/indexing/gather_scatter.hpp>
#include <devsel/ops/reduction/dims.hpp>
#include <devsel/ops/reduction/extremes.hpp>
#include <devsel/ops/reduction/reduce.hpp>
#include <devsel/tensor/gradient.hpp>

namespace devsel {
namespace detail {

/// Like dim_set, for a reduction such as max that is undefined over zero elements.
inline DimSet nonempty_dim_set(const char* op, const Dims& dims, const Shape& shape) {
  const DimSet set = dim_set(op, dims, shape);
  if (set.length(shape) == 0) {
    fail<ShapeError>("{}: shape {} has no elements along the reduced dimensions", op, shape);
  }
  return set;
}

template <Element T, class Reducer>
Tensor<T> extreme(const char* op, const Tensor<T>& x, const Dims& dims, bool keepdim) {
  const DimSet set = nonempty_dim_set(op, dims, x.shape());
  Tensor<T> out = reduce<Reducer>(op, x, set, keepdim);

  if constexpr (FloatingPoint<T>) {
    if (!needs_gradient(x)) return out;
    record(op, out, wrt(x, [x = Saved{x}, y = Saved{out}, set, op](const Tensor<T>& grad) {
             const Shape kept = set.reduced(x->shape(), true);
             const auto winners = ((*x == y->reshape(kept)) | isnan(*x)).template to<T>();
             return winners * (grad.reshape(kept) / reduce<Sum>(op, winners, set, true));
           }));
  }
  return out;
}

template <class Reducer, class T>
Tensor<std::int64_t> arg_extreme(const char* op, const Tensor<T>& x, std::optional<Integer> dim,
                                 bool keepdim) {
  const DimSet set = nonempty_dim_set(op, dim ? Dims{*dim} : Dims{}, x.shape());
  return reduce<Reducer>(op, x, set, keepdim);
}

template <Element T>
ValuesAndIndices<T> select_with_indices(const char* op, const Tensor<T>& x, int dim,
                                        Tensor<std::int64_t> indices) {
  Tensor<T> values = gather_along(op, x, dim, indices);
  return {std::move(values), std::move(indices)};
}

template <Element T, class Reducer>
ValuesAndIndices<T> extreme_along(const char* op, const Tensor<T>& x, std::int64_t dim,
                                  bool keepdim) {
  const int d = wrap_dim(op, dim, x.shape());
  ValuesAndIndices<T> best = select_with_indices(op, x, d, arg_extreme<Reducer>(op, x, dim, true));
  if (keepdim) return best;
  return {best.values.squeeze(d), best.indices.squeeze(d)};
}

}  // namespace detail

template <Element T>
Tensor<std::int64_t> argmax(const Tensor<T>& x, std::optional<detail::Integer> dim, bool keepdim) {
  return detail::arg_extreme<detail::ArgMax>("argmax", x, dim, keepdim);
}

template <Element T>
Tensor<std::int64_t> argmin(const Tensor<T>& x, std::optional<detail::Integer> dim, bool keepdim) {
  return detail::arg_extreme<detail::ArgMin>("argmin", x, dim, keepdim);
}

namespace detail {

DEVSEL_INSTANTIATE_FOR_ELEMENTS(extreme, Max);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(extreme, Min);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(select_with_indices);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(extreme_along, ArgMax);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(extreme_along, ArgMin);

}  // namespace detail

DEVSEL_INSTANTIATE_FOR_ELEMENTS(argmax);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(argmin);

}  // namespace devsel
