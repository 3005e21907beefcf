#pragma once

#include <limits>
#include <optional>
#include <vector>

#include <devsel/core/option_checks.hpp>
#include <devsel/graph/aten/orders.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/reduction/extremes.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/ops/sort/sort.hpp>

namespace devsel::detail::graph::aten {

/// The elements that `places`, of size 1 along `dim`, names.
template <class T>
ValuesAndIndices<T> picked(In<T> x, Int dim, In<Int> places, bool keepdim) {
  const Tensor<T> values = gather(x, dim, places);
  if (keepdim || x.dim() == 0) return {values, places};
  return {values.squeeze(dim), places.squeeze(dim)};
}

/// Where the element that has `rank` smaller ones is.
template <class T>
Tensor<Int> place_of_rank(In<T> x, Int dim, Int rank) {
  const Tensor<Int> order = argsort(x, dim);
  return x.dim() == 0 ? order : order.narrow(dim, rank, 1);
}

/// The lower median, or else the first NaN.
template <class T>
ValuesAndIndices<T> median_along(In<T> x, Int dim, bool keepdim) {
  const Tensor<Int> middle = place_of_rank(x, dim, x.dim() == 0 ? 0 : (x.size(dim) - 1) / 2);
  const auto [has_nan, first_nan] = max(isnan(x), dim, true);
  return picked(x, dim, where(has_nan, first_nan, middle), keepdim);
}

/// cummax or cummin. Each pass doubles the length of the run that an element is the best of.
template <class T>
ValuesAndIndices<T> running_best(In<T> x, Int dim, bool is_max) {
  if (x.dim() == 0) return {x.clone(), zeros<Int>({}, x.device())};

  const Int size = x.size(dim);
  const Tensor<T> rows = x.detach().movedim(dim, -1);
  const Tensor<Int> places = arange(size, x.device()).expand(rows.shape()).clone();
  for (Int step = 1; step < size; step *= 2) {
    const Tensor<T> best = gather(rows, -1, places);
    const Tensor<T> earlier = best.slice(-1, 0, -step);
    const Tensor<T> later = best.slice(-1, step);
    const Tensor<bool> stays = (is_max ? later >= earlier : later <= earlier) | isnan(later);
    places.slice(-1, step).copy_(where(stays, places.slice(-1, step), places.slice(-1, 0, -step)));
  }
  return {gather(x, dim, places.movedim(-1, dim)), places.movedim(-1, dim)};
}

DEVSEL_INLINE void add_order_statistics(Table& table) {
  table.add<NumberTypes>("kthvalue(self, k, dim=-1, keepdim=False)",
                         []<class T>(In<T> x, Int k, Int dim, bool keepdim) {
                           check_at_least("kthvalue", "k", k, 1);
                           return picked(x, dim, place_of_rank(x, dim, k - 1), keepdim);
                         });
  table.add<NumberTypes>(
      "median(self, dim, keepdim=False)",
      []<class T>(In<T> x, Int dim, bool keepdim) { return median_along(x, dim, keepdim); });
  // As the greatest of the lower half, so that ties share the gradient, as in PyTorch.
  table.add<NumberTypes>("median(self)", []<class T>(In<T> x) {
    const Tensor<T> middle = median_along(x.detach().flatten(), 0, false).values;
    using Limits = std::numeric_limits<T>;
    const T least = Limits::has_infinity ? static_cast<T>(-Limits::infinity()) : Limits::lowest();
    return max(masked_fill(x, x > middle, least));
  });
  table.add<ComputeTypes>("cummax(self, dim)",
                          []<class T>(In<T> x, Int dim) { return running_best(x, dim, true); });
  table.add<ComputeTypes>("cummin(self, dim)",
                          []<class T>(In<T> x, Int dim) { return running_best(x, dim, false); });
}

DEVSEL_INLINE void add_orders(Table& table) {
  add_order_statistics(table);

  constexpr Dispatch by_input = Dispatch::by_input;
  table.add<ComputeTypes>(
      "amax(self, dim=[], keepdim=False)",
      []<class T>(In<T> x, const Dims& dims, bool keepdim) { return amax(x, dims, keepdim); });
  table.add<ComputeTypes>(
      "amin(self, dim=[], keepdim=False)",
      []<class T>(In<T> x, const Dims& dims, bool keepdim) { return amin(x, dims, keepdim); });
  table.add<ComputeTypes>("aminmax(self, dim=None, keepdim=False)",
                          []<class T>(In<T> x, const Dims& dims, bool keepdim) {
                            return std::vector{amin(x, dims, keepdim), amax(x, dims, keepdim)};
                          });
  table.add<ComputeTypes>("max(self)", []<class T>(In<T> x) { return max(x); });
  table.add<ComputeTypes>("min(self)", []<class T>(In<T> x) { return min(x); });
  table.add<ComputeTypes>(
      by_input, "max(self, dim, keepdim=False)",
      []<class T>(In<T> x, Integer dim, bool keepdim) { return max(x, dim, keepdim); });
  table.add<ComputeTypes>(
      by_input, "min(self, dim, keepdim=False)",
      []<class T>(In<T> x, Integer dim, bool keepdim) { return min(x, dim, keepdim); });

  using Along = std::optional<Integer>;
  table.add<ComputeTypes>(
      by_input, "argmax(self, dim=None, keepdim=False)",
      []<class T>(In<T> x, Along dim, bool keepdim) { return argmax(x, dim, keepdim); });
  table.add<ComputeTypes>(
      by_input, "argmin(self, dim=None, keepdim=False)",
      []<class T>(In<T> x, Along dim, bool keepdim) { return argmin(x, dim, keepdim); });

  // Ours are always stable and sorted, which is right whatever was asked.
  table.add<ComputeTypes>(by_input, "sort(self, stable=None, dim=-1, descending=False)",
                          []<class T>(In<T> x, const Value& /*stable*/, Int dim, bool descending) {
                            return sort(x, dim, descending);
                          });
  table.add<ComputeTypes>(by_input, "argsort(self, stable=None, dim=-1, descending=False)",
                          []<class T>(In<T> x, const Value& /*stable*/, Int dim, bool descending) {
                            return argsort(x, dim, descending);
                          });
  table.add<NumberTypes>(by_input, "topk(self, k, dim=-1, largest=True, sorted=True)",
                         []<class T>(In<T> x, Int k, Int dim, bool largest, bool /*sorted*/) {
                           return topk(x, k, dim, largest);
                         });
}

}  // namespace devsel::detail::graph::aten
