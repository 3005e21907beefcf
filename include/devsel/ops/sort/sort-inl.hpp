#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/random/random.hpp>
#include <devsel/ops/reduction/extremes.hpp>
#include <devsel/ops/sort/cpu.hpp>
#include <devsel/ops/sort/sort.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel {
namespace detail {

/// The indices of the first `kept` elements along `dim`, in sorted order.
template <class T>
Tensor<std::int64_t> sorted_indices(const char* op, const Tensor<T>& x, int dim, std::int64_t kept,
                                    bool descending) {
  const auto rows = as_contiguous(op, x.detach().transpose(dim, -1).template to<compute_t<T>>());
  Shape shape = rows.shape();
  if (!shape.empty()) shape[-1] = kept;
  const Tensor<std::int64_t> out = allocate<std::int64_t>(op, shape, x.device());

  Launch launch{op, x.device()};
  launch.run(Argsort<compute_t<T>>{launch.write(out), launch.read(rows),
                                   shape.product(0, x.dim() - 1), length_along(x.shape(), dim),
                                   kept, descending});
  return as_contiguous(op, out.transpose(dim, -1));
}

}  // namespace detail

template <Element T>
Tensor<std::int64_t> argsort(const Tensor<T>& x, std::int64_t dim, bool descending) {
  const int d = detail::wrap_dim("argsort", dim, x.shape());
  return detail::sorted_indices("argsort", x, d, detail::length_along(x.shape(), d), descending);
}

template <Element T>
ValuesAndIndices<T> sort(const Tensor<T>& x, std::int64_t dim, bool descending) {
  const int d = detail::wrap_dim("sort", dim, x.shape());
  const std::int64_t length = detail::length_along(x.shape(), d);
  return detail::select_with_indices("sort", x, d,
                                     detail::sorted_indices("sort", x, d, length, descending));
}

template <Element T>
ValuesAndIndices<T> topk(const Tensor<T>& x, std::int64_t k, std::int64_t dim, bool largest) {
  const int d = detail::wrap_dim("topk", dim, x.shape());
  const std::int64_t fewest = x.dim() == 0 ? 1 : 0;
  if (k < fewest || k > detail::length_along(x.shape(), d)) {
    detail::fail<ShapeError>("topk: k = {} is out of range for dimension {} of shape {}", k, dim,
                             x.shape());
  }
  return detail::select_with_indices("topk", x, d,
                                     detail::sorted_indices("topk", x, d, k, largest));
}

template <std::signed_integral T>
Tensor<T> randperm(std::int64_t n, Device device) {
  if (n < 0) detail::fail<ShapeError>("randperm: n is {}, which is negative", n);
  if (n - 1 > detail::math::highest<T>) {
    detail::fail<Error>("randperm: {} does not fit in {}", n - 1, dtype_of<T>);
  }
  const auto keys = randint<std::int64_t>(INT64_MIN, INT64_MAX, {n}, device);
  return detail::sorted_indices("randperm", keys, 0, n, false).template to<T>();
}

DEVSEL_INSTANTIATE_FOR_ELEMENTS(argsort);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(sort);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(topk);
DEVSEL_INSTANTIATE(randperm<std::int8_t>);
DEVSEL_INSTANTIATE(randperm<std::int32_t>);
DEVSEL_INSTANTIATE(randperm<std::int64_t>);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/sort/cuda.cuh>
#endif
