#pragma once

// These wait for the device, to learn how many values there are. They have no gradient.

#include <cstdint>
#include <optional>

#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/indexing/scatter.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/ops/scan/scan.hpp>
#include <devsel/ops/sort/sort.hpp>
#include <devsel/ops/subscript/nonzero.hpp>

namespace devsel {

struct UniqueOptions {
  std::optional<std::int64_t> dim = {};  ///< Compares whole slices along it, and not elements.
};

template <Element T>
struct Unique {
  Tensor<T> values;
  Tensor<std::int64_t> inverse;  ///< Where each element or slice of the input is in `values`.
  Tensor<std::int64_t> counts;
};

namespace detail {

template <Element T>
Unique<T> distinct(const char* op, const Tensor<T>& x, UniqueOptions options, bool sorts) {
  const int dim = options.dim ? existing_dim(op, *options.dim, x.shape()) : 0;
  const Tensor<T> items = options.dim ? x.detach() : x.detach().flatten();
  const std::int64_t count = items.size(dim);
  const Tensor<T> rows = items.movedim(dim, 0).reshape({count, items.shape().without(dim).numel()});

  // Stable sorts from the last column to the first give the rows in dictionary order.
  Tensor<std::int64_t> order = arange(count, x.device());
  for (std::int64_t column = sorts ? rows.size(1) - 1 : -1; column >= 0; --column) {
    order = index_select(order, 0, argsort(index_select(rows.select(1, column), 0, order)));
  }

  const Tensor<T> sorted = index_select(rows, 0, order);
  const Tensor<bool> is_first = ones<bool>({count}, x.device());
  is_first.slice(0, 1).copy_(any(sorted.slice(0, 1) != sorted.slice(0, 0, -1), 1));

  const Tensor<std::int64_t> starts = true_positions(is_first);
  const Tensor<std::int64_t> ends =
      cat({starts, full<std::int64_t>({1}, count, x.device())}).slice(0, 1);
  const Tensor<std::int64_t> inverse = scatter(order, 0, order, cumsum(is_first, 0) - 1);
  return {index_select(items, dim, index_select(order, 0, starts)),
          options.dim ? inverse : inverse.view(x.shape()), ends - starts};
}

}  // namespace detail

/// The distinct values in ascending order, with PyTorch's `return_inverse` and `return_counts`:
/// `auto [values, inverse, counts] = unique(x, {})`. Each NaN is distinct.
template <Element T>
Unique<T> unique(const Tensor<T>& x, UniqueOptions options) {
  return detail::distinct("unique", x, options, true);
}

template <Element T>
Tensor<T> unique(const Tensor<T>& x) {
  return unique(x, {}).values;
}

/// The same without sorting, so that only neighbours are merged.
template <Element T>
Unique<T> unique_consecutive(const Tensor<T>& x, UniqueOptions options) {
  return detail::distinct("unique_consecutive", x, options, false);
}

template <Element T>
Tensor<T> unique_consecutive(const Tensor<T>& x) {
  return unique_consecutive(x, {}).values;
}

}  // namespace devsel
