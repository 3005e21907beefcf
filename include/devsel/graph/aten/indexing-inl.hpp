#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <devsel/core/option_checks.hpp>
#include <devsel/graph/aten/indexing.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/comparison/clamp.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/counting/counting.hpp>
#include <devsel/ops/embedding_bag/embedding_bag.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/indexing/scatter.hpp>
#include <devsel/ops/reduction/extremes.hpp>
#include <devsel/ops/shape/rearrange.hpp>
#include <devsel/ops/sort/search.hpp>
#include <devsel/ops/subscript/nonzero.hpp>
#include <devsel/ops/subscript/subscript.hpp>

namespace devsel::detail::graph::aten {

using IndexTensors = const std::vector<AnyTensor>&;

/// None stands for a whole dimension.
DEVSEL_INLINE std::vector<IndexItem> index_items(IndexTensors indices) {
  std::vector<IndexItem> items;
  for (Any index : indices) {
    if (!index.defined()) {
      items.emplace_back(Slice{});
    } else if (element_size(index.dtype()) == 1) {
      items.emplace_back(index.to<bool>());
    } else {
      items.emplace_back(index.to<Int>());
    }
  }
  return items;
}

/// The items of `x[:, ..., index]`, with `index` at `dim`.
DEVSEL_INLINE std::vector<IndexItem> along(const Shape& shape, Int dim, In<Int> index) {
  std::vector<IndexItem> items(static_cast<std::size_t>(existing_dim("index", dim, shape)),
                               Slice{});
  items.emplace_back(index.flatten());
  return items;
}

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

DEVSEL_INLINE void add_reads(Table& table) {
  table.add<StorableTypes>(
      "index|_unsafe_index(self, indices)", []<class T>(In<T> x, IndexTensors indices) {
        const Tensor<T> selected = index(x, index_items(indices));
        handle_of(selected)->is_indexed_copy = false;  // Python's model may update it.
        return selected;
      });
  table.add<StorableTypes>(
      "index_select(self, dim, index)",
      []<class T>(In<T> x, Int dim, In<Int> index) { return index_select(x, dim, index); });
  table.add<StorableTypes>(
      "gather(self, dim, index, sparse_grad==False)",
      []<class T>(In<T> x, Int dim, In<Int> index) { return gather(x, dim, index); });
  table.add<ElementTypes>(
      "take_along_dim(self, indices, dim)", []<class T>(In<T> x, In<Int> index, Int dim) {
        const Shape shape =
            broadcast_shape("take_along_dim", x.narrow(dim, 0, 1).shape(), index.shape());
        Shape whole = shape;
        whole[dim] = x.size(dim);
        return gather(x.expand(whole), dim, index.expand(shape));
      });
  table.add<ElementTypes>("masked_select(self, mask)",
                          []<class T>(In<T> x, In<bool> mask) { return masked_select(x, mask); });

  table.add("embedding(weight, indices, padding_idx=-1, scale_grad_by_freq==False, sparse==False)",
            []<class T>(In<T> weight, In<Int> index, Int padding) {
              return embedding(index, weight, padding < 0 ? std::nullopt : std::optional{padding});
            });
  table.add(
      "embedding_bag|_embedding_bag|_embedding_bag_forward_only(weight, indices, offsets, "
      "scale_grad_by_freq==False, mode=0, "
      "sparse==False, per_sample_weights=None, include_last_offset==False, padding_idx=None)",
      []<class T>(In<T> weight, In<Int> index, In<Int> offsets, const Value& mode, In<T> scales,
                  std::optional<Int> padding) {
        if (padding.value_or(-1) >= 0) throw Error("embedding_bag: padding_idx is not supported");
        return embedding_bag(index, weight, offsets,
                             {enumerator<BagMode>(mode, {"sum", "mean", "max"}), scales});
      });
}

DEVSEL_INLINE void add_writes(Table& table) {
  constexpr auto in_place = [](Operator& op) { op.effect = Effect::in_place; };
  table.add<ElementTypes>(
      "index_put|_unsafe_index_put(self, indices, values, accumulate=False)",
      []<class T>(In<T> x, IndexTensors indices, In<T> values, bool accumulate) {
        return index_put(x, index_items(indices), values.to(x.device()), accumulate);
      });
  in_place(table.add<ElementTypes>(
      "index_put_(self, indices, values, accumulate=False)",
      []<class T>(In<T> x, IndexTensors indices, In<T> values, bool accumulate) {
        return index_put_(x, index_items(indices), values.to(x.device()), accumulate);
      }));
  table.add<ElementTypes>("index_copy(self, dim, index, source)",
                          []<class T>(In<T> x, Int dim, In<Int> index, In<T> source) {
                            return index_put(x, along(x.shape(), dim, index), source);
                          });
  in_place(table.add<ElementTypes>("index_copy_(self, dim, index, source)",
                                   []<class T>(In<T> x, Int dim, In<Int> index, In<T> source) {
                                     return index_put_(x, along(x.shape(), dim, index), source);
                                   }));
  table.add<ElementTypes>("index_fill(self, dim, index, value)",
                          []<class T>(In<T> x, Int dim, In<Int> index, In<T> value) {
                            return index_put(x, along(x.shape(), dim, index), value.to(x.device()));
                          });
  table.add<NumberTypes>("index_add(self, dim, index, source, alpha=1)",
                         []<class T>(In<T> x, Int dim, In<Int> index, In<T> source, T alpha) {
                           return index_add(x, dim, index, source, alpha);
                         });
  table.add<ElementTypes>("masked_scatter(self, mask, source)",
                          []<class T>(In<T> x, In<bool> mask, In<T> source) {
                            return masked_scatter(x, mask, source);
                          });

  table.add<ElementTypes>("scatter(self, dim, index, src)",
                          []<class T>(In<T> x, Int dim, In<Int> index, In<T> source) {
                            return scatter(x, dim, index, source);
                          });
  table.add<ElementTypes>("scatter(self, dim, index, value)",
                          []<class T>(In<T> x, Int dim, In<Int> index, T value) {
                            return scatter(x, dim, index, value);
                          });
  table.add<NumberTypes>("scatter_add(self, dim, index, src)",
                         []<class T>(In<T> x, Int dim, In<Int> index, In<T> source) {
                           return scatter_add(x, dim, index, source);
                         });
  table.add<NumberTypes>("scatter_reduce(self, dim, index, src, reduce, include_self=True)",
                         []<class T>(In<T> x, Int dim, In<Int> index, In<T> source,
                                     const Value& how, bool include_self) {
                           const auto reduction = enumerator<ScatterReduction>(
                               how, {"sum", "prod", "mean", "amax", "amin"});
                           return scatter_reduce(x, dim, index, source, reduction, {include_self});
                         });
}

DEVSEL_INLINE void add_searches(Table& table) {
  table.untyped("nonzero|argwhere(self)", [](In<bool> x) { return nonzero(x); });
  table.untyped("where(condition)", [](In<bool> x) { return unbind(nonzero(x), 1); });
  table.untyped("nonzero_numpy(self)", [](In<bool> x) { return unbind(nonzero(x), 1); });
  table.untyped("one_hot(self, num_classes=-1)",
                [](In<Int> index, Int classes) { return one_hot(index, classes); });
  table.add<NumberTypes>("histc(self, bins=100, min=0, max=0)",
                         []<class T>(In<T> x, Int bins, double low, double high) {
                           return histogram(x, bins, low, high);
                         });
  table.untyped("bincount(self, weights==None, minlength=0)",
                [](In<Int> x, Int length) { return bincount(x, length); });

  const auto as_stated = [](const Tensor<Int>& places, bool is_narrow) {
    return is_narrow ? AnyTensor{places.to<std::int32_t>()} : places;
  };
  using AsStated = decltype(as_stated);
  table.add<NumberTypes>(
      Dispatch::by_operands,
      "searchsorted(sorted_sequence, self, out_int32=False, right=False, side==None, sorter==None)",
      []<class T>(In<T> sorted, In<T> values, bool is_narrow, bool right) {
        return AsStated{}(searchsorted(sorted, values.to(sorted.device()), {right}), is_narrow);
      });
  table.add<NumberTypes>(
      Dispatch::by_operands, "bucketize(self, boundaries, out_int32=False, right=False)",
      []<class T>(In<T> values, In<T> sorted, bool is_narrow, bool right) {
        return AsStated{}(bucketize(values.to(sorted.device()), sorted, {right}), is_narrow);
      });
}

DEVSEL_INLINE void add_indexing(Table& table) {
  add_reads(table);
  add_writes(table);
  add_searches(table);
}

}  // namespace devsel::detail::graph::aten
