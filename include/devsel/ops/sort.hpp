#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/cpu/sort.hpp>
#include <devsel/ops/extremes.hpp>
#include <devsel/tensor/random.hpp>

// Ops that pick elements by their order. NaN counts as the greatest, and ties go by position.

namespace devsel {
namespace detail {

/// The indices of the first `kept` elements along `dim`, in sorted order.
template <class T>
Tensor<std::int64_t> sorted_indices(const char* op, const Tensor<T>& x, int dim, std::int64_t kept,
                                    bool descending) {
  const Tensor<T> rows = packed(op, x.detach().transpose(dim, -1));
  Shape shape = rows.shape();
  if (!shape.empty()) shape[-1] = kept;
  const Tensor<std::int64_t> out = allocate<std::int64_t>(op, shape, x.device());

  Launch launch{op, x.device()};
  launch.run(Argsort<T>{launch.write(out), launch.read(rows), shape.product(0, x.dim() - 1),
                        length_along(x.shape(), dim), kept, descending});
  return packed(op, out.transpose(dim, -1));
}

}  // namespace detail

/// The indices that sort `x` along `dim`.
template <Element T>
Tensor<std::int64_t> argsort(const Tensor<T>& x, std::int64_t dim = -1, bool descending = false) {
  const int d = detail::wrap_dim("argsort", dim, x.shape());
  return detail::sorted_indices("argsort", x, d, detail::length_along(x.shape(), d), descending);
}

/// Always stable.
template <Element T>
ValuesAndIndices<T> sort(const Tensor<T>& x, std::int64_t dim = -1, bool descending = false) {
  const int d = detail::wrap_dim("sort", dim, x.shape());
  const std::int64_t length = detail::length_along(x.shape(), d);
  return detail::picked("sort", x, d, detail::sorted_indices("sort", x, d, length, descending));
}

/// The `k` greatest elements along `dim`, or the least, always in order.
template <Element T>
ValuesAndIndices<T> topk(const Tensor<T>& x, std::int64_t k, std::int64_t dim = -1,
                         bool largest = true) {
  const int d = detail::wrap_dim("topk", dim, x.shape());
  const std::int64_t fewest = x.dim() == 0 ? 1 : 0;
  if (k < fewest || k > detail::length_along(x.shape(), d)) {
    detail::fail<ShapeError>("topk: k = {} is out of range for dimension {} of shape {}", k, dim,
                             x.shape());
  }
  return detail::picked("topk", x, d, detail::sorted_indices("topk", x, d, k, largest));
}

/// 0 to n - 1 in a random order. One seed gives the same order on every device.
template <std::signed_integral T = std::int64_t>
Tensor<T> randperm(std::int64_t n, Device device = get_default_device()) {
  if (n < 0) detail::fail<ShapeError>("randperm: n is {}, which is negative", n);
  if (n - 1 > detail::math::highest<T>) {
    detail::fail<Error>("randperm: {} does not fit in {}", n - 1, dtype_of<T>);
  }
  const auto keys = randint<std::int64_t>(INT64_MIN, INT64_MAX, {n}, device);
  return detail::sorted_indices("randperm", keys, 0, n, false).template to<T>();
}

}  // namespace devsel
