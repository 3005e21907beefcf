#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>
#include <string_view>
#include <vector>

#include <devsel/graph/aten/norms.hpp>
#include <devsel/graph/aten/orders.hpp>
#include <devsel/graph/aten/reductions.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/ops/scan/scan.hpp>

namespace devsel::detail::graph::aten {

/// To `any` and `all` that means no dimensions, and to other reductions every one.
DEVSEL_INLINE bool is_empty_list(const Value& dims) {
  const auto* list = dims.get_if<Value::List>();
  return list != nullptr && list->empty();
}

/// The variance, or its root. PyTorch takes a correction, or whether to be unbiased.
template <class T>
Tensor<T> spread(In<T> x, const Dims& dims, bool unbiased, std::optional<double> correction,
                 bool keepdim, bool is_root) {
  const auto measure = is_root ? &stddev<T> : &var<T>;
  const double given = correction.value_or(unbiased ? 1 : 0);
  if (given == 0 || given == 1) return measure(x, dims, {static_cast<Int>(given), keepdim});

  const Tensor<T> biased = measure(x, dims, {0, keepdim});
  const double count = static_cast<double>(x.numel()) / static_cast<double>(biased.numel());
  const double factor = count / std::max(count - given, 0.0);
  return biased * (is_root ? std::sqrt(factor) : factor);
}

template <bool IsRoot>
void add_spread(Table& table, std::string_view name) {
  constexpr std::string_view parameters =
      "(self, dim=None, unbiased=True, correction=None, keepdim=False)";
  using Correction = std::optional<double>;
  table.add(
      fmt::format("{}{}", name, parameters),
      []<class T>(In<T> x, const Dims& dims, bool unbiased, Correction correction, bool keepdim) {
        return spread(x, dims, unbiased, correction, keepdim, IsRoot);
      });
  table.add(
      fmt::format("{}_mean{}", name, parameters),
      []<class T>(In<T> x, const Dims& dims, bool unbiased, Correction correction, bool keepdim) {
        return std::vector{spread(x, dims, unbiased, correction, keepdim, IsRoot),
                           mean(x, dims, keepdim)};
      });
}

template <class T>
Tensor<T> differences(In<T> x, Int order, Int dim, In<T> before, In<T> after) {
  std::vector parts{before, x, after};
  std::erase_if(parts, [](In<T> part) { return !part.defined(); });
  Tensor<T> result = order == 0 ? x.clone() : cat(parts, dim);
  for (; order > 0 && result.size(dim) > 0; --order) {
    if constexpr (std::same_as<T, bool>) {
      result = result.slice(dim, 1) != result.slice(dim, 0, -1);
    } else {
      result = result.slice(dim, 1) - result.slice(dim, 0, -1);
    }
  }
  return result;
}

DEVSEL_INLINE void add_sums(Table& table) {
  using Over = const Dims&;

  // Integers are added in int64, and then wrap to the result's type as PyTorch's would have.
  table.add<ComputeTypes>("sum(self, dim=None, keepdim=False)",
                          []<class T>(In<T> x, Over dims, bool keepdim) {
                            return sum(x, dims, keepdim).template to<T>();
                          });
  table.add<ComputeTypes>("prod(self, dim=None, keepdim=False)",
                          []<class T>(In<T> x, Over dims, bool keepdim) {
                            return prod(x, dims, keepdim).template to<T>();
                          });
  table.add<NumberTypes>("cumsum(self, dim)",
                         []<class T>(In<T> x, Int dim) { return cumsum(x, dim).template to<T>(); });
  table.add<NumberTypes>("cumprod(self, dim)", []<class T>(In<T> x, Int dim) {
    return cumprod(x, dim).template to<T>();
  });
  table.add("mean(self, dim=None, keepdim=False)",
            []<class T>(In<T> x, Over dims, bool keepdim) { return mean(x, dims, keepdim); });
  table.add<NumberTypes>("nansum(self, dim=None, keepdim=False)",
                         []<class T>(In<T> x, Over dims, bool keepdim) {
                           return sum(masked_fill(x, isnan(x), 0), dims, keepdim).template to<T>();
                         });
  table.add(
      "nanmean(self, dim=None, keepdim=False)", []<class T>(In<T> x, Over dims, bool keepdim) {
        const Tensor<bool> is_nan = isnan(x);
        return sum(masked_fill(x, is_nan, 0), dims, keepdim) / sum(!is_nan, dims, keepdim).to<T>();
      });
  table.add<NumberTypes>("trace(self)",
                         []<class T>(In<T> x) { return sum(x.diagonal()).template to<T>(); });

  // These give uint8 for uint8.
  table.untyped("any(self, dim=None, keepdim=False)",
                [](In<bool> x, const Value& dims, bool keepdim, const OpCall& call) {
                  return cast(is_empty_list(dims) ? x.clone() : any(x, read<Dims>(dims), keepdim),
                              result_dtype(call));
                });
  table.untyped("all(self, dim=None, keepdim=False)",
                [](In<bool> x, const Value& dims, bool keepdim, const OpCall& call) {
                  return cast(is_empty_list(dims) ? x.clone() : all(x, read<Dims>(dims), keepdim),
                              result_dtype(call));
                });
  table.untyped("count_nonzero(self, dim=None)",
                [](In<bool> x, Over dims) { return count_nonzero(x, dims); });
  table.add<ComputeTypes>("diff(self, n=1, dim=-1, prepend=None, append=None)",
                          []<class T>(In<T> x, Int order, Int dim, In<T> before, In<T> after) {
                            return differences(x, order, dim, before, after);
                          });
}

DEVSEL_INLINE void add_reductions(Table& table) {
  add_sums(table);
  add_spread<false>(table, "var");
  add_spread<true>(table, "std");
  add_orders(table);
  add_norms(table);
}

}  // namespace devsel::detail::graph::aten
