#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

#include <devsel/ops/arithmetic.hpp>
#include <devsel/ops/comparison.hpp>
#include <devsel/ops/dims.hpp>
#include <devsel/ops/gather_scatter.hpp>

// The greatest and least elements, and where they are.

namespace devsel {

/// Elements, and where along the dimension they came from: `auto [values, indices] = sort(x)`.
template <Element T>
struct ValuesAndIndices {
  Tensor<T> values;
  Tensor<std::int64_t> indices;
};

namespace detail {

/// Like dim_set, for a reduction that has no answer for nothing.
inline DimSet nonempty_dim_set(const char* op, const Dims& dims, const Shape& shape) {
  const DimSet set = dim_set(op, dims, shape);
  if (set.length(shape) == 0) {
    fail<ShapeError>("{}: shape {} has no elements along the reduced dimensions", op, shape);
  }
  return set;
}

/// The gradient is shared equally among the elements that tie.
template <class Reducer, class T>
Tensor<T> extreme(const char* op, const Tensor<T>& x, const Dims& dims, bool keepdim) {
  const DimSet set = nonempty_dim_set(op, dims, x.shape());
  Tensor<T> out = reduce<Reducer>(op, x, set, keepdim);

  if constexpr (std::floating_point<T>) {
    if (!records(x)) return out;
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

template <class T>
ValuesAndIndices<T> picked(const char* op, const Tensor<T>& x, int dim,
                           Tensor<std::int64_t> indices) {
  Tensor<T> values = gather_along(op, x, dim, indices);
  return {std::move(values), std::move(indices)};
}

template <class Reducer, class T>
ValuesAndIndices<T> extreme_along(const char* op, const Tensor<T>& x, std::int64_t dim,
                                  bool keepdim) {
  const int d = wrap_dim(op, dim, x.shape());
  ValuesAndIndices<T> best = picked(op, x, d, arg_extreme<Reducer>(op, x, dim, true));
  if (keepdim) return best;
  return {best.values.squeeze(d), best.indices.squeeze(d)};
}

}  // namespace detail

/// The greatest elements; NaN where there is one.
template <Element T>
Tensor<T> amax(const Tensor<T>& x, const Dims& dims = {}, bool keepdim = false) {
  return detail::extreme<detail::Max>("amax", x, dims, keepdim);
}

template <Element T>
Tensor<T> amin(const Tensor<T>& x, const Dims& dims = {}, bool keepdim = false) {
  return detail::extreme<detail::Min>("amin", x, dims, keepdim);
}

template <Element T>
Tensor<T> max(const Tensor<T>& x) {
  return detail::extreme<detail::Max>("max", x, {}, false);
}

template <Element T>
Tensor<T> min(const Tensor<T>& x) {
  return detail::extreme<detail::Min>("min", x, {}, false);
}

/// The index of the first greatest element, or of the first NaN. With no `dim`, into flatten(x).
template <Element T>
Tensor<std::int64_t> argmax(const Tensor<T>& x, std::optional<detail::Integer> dim = std::nullopt,
                            bool keepdim = false) {
  return detail::arg_extreme<detail::ArgMax>("argmax", x, dim, keepdim);
}

template <Element T>
Tensor<std::int64_t> argmin(const Tensor<T>& x, std::optional<detail::Integer> dim = std::nullopt,
                            bool keepdim = false) {
  return detail::arg_extreme<detail::ArgMin>("argmin", x, dim, keepdim);
}

/// The first greatest element along `dim`, or the first NaN. Unlike amax, it alone gets the
/// gradient.
template <Element T>
ValuesAndIndices<T> max(const Tensor<T>& x, detail::Integer dim, bool keepdim = false) {
  return detail::extreme_along<detail::ArgMax>("max", x, dim, keepdim);
}

template <Element T>
ValuesAndIndices<T> min(const Tensor<T>& x, detail::Integer dim, bool keepdim = false) {
  return detail::extreme_along<detail::ArgMin>("min", x, dim, keepdim);
}

}  // namespace devsel
