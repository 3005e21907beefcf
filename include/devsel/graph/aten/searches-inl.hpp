#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <devsel/core/option_checks.hpp>
#include <devsel/graph/aten/searches.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/comparison/clamp.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/counting/counting.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/reduction/extremes.hpp>
#include <devsel/ops/shape/rearrange.hpp>
#include <devsel/ops/sort/search.hpp>
#include <devsel/ops/sort/sort.hpp>
#include <devsel/ops/subscript/nonzero.hpp>
#include <devsel/ops/unique/unique.hpp>

namespace devsel::detail::graph::aten {

/// How many values fall in each of `bins` equal parts of [low, high]. If those are equal, they
/// stand for the values' own range.
template <class T>
Tensor<T> histogram(In<T> given, Int bins, double low, double high) {
  check_at_least("histc", "bins", bins, 1);
  const Tensor<double> x = given.detach().flatten().template to<double>();
  if (low == high && x.numel() > 0) std::tie(low, high) = std::pair{min(x).item(), max(x).item()};
  if (low == high) std::tie(low, high) = std::pair{low - 1, high + 1};

  const Tensor<Int> bin = clamp(((x - low) * bins / (high - low)).to<Int>(), 0, bins - 1);
  const Tensor<bool> is_inside = (x >= low) & (x <= high);
  return index_add(zeros<T>({bins}, x.device()), 0, bin, is_inside.to<T>());
}

template <class T>
std::vector<AnyTensor> listed(const Unique<T>& found) {
  return {found.values, found.inverse, found.counts};
}

DEVSEL_INLINE void add_unique(Table& table) {
  // Ours are always sorted. The graph leaves unused the results that it did not ask for.
  using Flag = const Value&;
  table.add<ComputeTypes>(
      "_unique2|unique_dim(self, dim=None, sorted=True, return_inverse=False, return_counts=False)",
      []<class T>(In<T> x, std::optional<Int> dim, Flag /*sorted*/, Flag /*inverse*/,
                  Flag /*counts*/) { return listed(unique(x, {dim})); });
  table.add<ComputeTypes>(
      "unique_consecutive(self, return_inverse=False, return_counts=False, dim=None)",
      []<class T>(In<T> x, Flag /*inverse*/, Flag /*counts*/, std::optional<Int> dim) {
        return listed(unique_consecutive(x, {dim}));
      });
}

DEVSEL_INLINE void add_searches(Table& table) {
  add_unique(table);

  table.untyped("nonzero|argwhere(self)", [](In<bool> x) { return nonzero(x); });
  constexpr auto coordinates = [](In<bool> x) {
    return unbind(nonzero(x.dim() == 0 ? x.unsqueeze(0) : x), 1);
  };
  table.untyped("where(condition)", coordinates);
  table.untyped("nonzero_numpy(self)", coordinates);
  table.untyped("one_hot(self, num_classes=-1)",
                [](In<Int> index, Int classes) { return one_hot(index, classes); });
  table.add<NumberTypes>("histc(self, bins=100, min=0, max=0)",
                         []<class T>(In<T> x, Int bins, double low, double high) {
                           return histogram(x, bins, low, high);
                         });
  table.untyped("bincount(self, weights=None, minlength=0)",
                [](In<Int> x, In<double> weights, Int length, const OpCall& call) {
                  if (!weights.defined()) return AnyTensor{bincount(x, length)};
                  return cast(bincount(x, weights, length), result_dtype(call));
                });

  constexpr Dispatch by_operands = Dispatch::by_operands;
  table.add<NumberTypes>(
      by_operands,
      "searchsorted(sorted_sequence, self, out_int32=False, right=False, side=None, sorter=None)",
      []<class T>(In<T> sequence, In<T> values, bool /*is_narrow*/, bool right,
                  const std::optional<std::string>& side, In<Int> order, const OpCall& call) {
        const Tensor<T> sorted = order.defined() ? gather(sequence, -1, order) : sequence;
        return cast(searchsorted(sorted, values.to(sorted.device()), {right || side == "right"}),
                    result_dtype(call));
      });
  table.add<NumberTypes>(
      by_operands, "bucketize(self, boundaries, out_int32=False, right=False)",
      []<class T>(In<T> values, In<T> sorted, bool /*is_narrow*/, bool right, const OpCall& call) {
        return cast(bucketize(values.to(sorted.device()), sorted, {right}), result_dtype(call));
      });

  constexpr auto is_in = []<class T>(In<T> given, In<T> members, bool /*is_unique*/, bool invert,
                                     Device device) {
    const Tensor<T> x = given.to(device);
    const Tensor<T> sorted = sort(members.detach().to(device).flatten()).values;
    const Tensor<bool> is_absent =
        (searchsorted(sorted, x) == searchsorted(sorted, x, {.right = true})) | isnan(x);
    return invert ? is_absent : !is_absent;
  };
  for (const char* operands :
       {"elements, test_elements", "elements, test_element", "element, test_elements"}) {
    table.add<NumberTypes>(
        by_operands, fmt::format("isin({}, assume_unique=False, invert=False)", operands), is_in);
  }
}

}  // namespace devsel::detail::graph::aten
