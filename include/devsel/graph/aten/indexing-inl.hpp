#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <devsel/graph/aten/embeddings.hpp>
#include <devsel/graph/aten/indexing.hpp>
#include <devsel/graph/aten/scatters.hpp>
#include <devsel/graph/aten/searches.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/shape/rearrange.hpp>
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

/// Negative indices count from the end.
DEVSEL_INLINE Tensor<Int> from_start(In<Int> index, Int size) {
  return where(index < 0, index + size, index);
}

/// PyTorch treats a tensor with no dimensions as a vector here.
template <class T>
Tensor<T> with_a_dimension(In<T> x) {
  return x.dim() == 0 ? x.unsqueeze(0) : x;
}

DEVSEL_INLINE void add_reads(Table& table) {
  table.add<ElementTypes>(
      "index|_unsafe_index(self, indices)", []<class T>(In<T> x, IndexTensors indices) {
        Tensor<T> selected = index(x, index_items(indices));
        handle_of(selected)->is_indexed_copy = false;  // Python's model may update it.
        return selected;
      });
  table.add<ElementTypes>(
      "index_select(self, dim, index)",
      []<class T>(In<T> x, Int dim, In<Int> index) { return index_select(x, dim, index); });
  table.add<ElementTypes>("gather(self, dim, index, sparse_grad=False)",
                          []<class T>(In<T> x, Int dim, In<Int> index, bool /*sparse*/) {
                            // PyTorch does not check the shape of an empty index.
                            return index.numel() == 0
                                       ? x.flatten().slice(0, 0, 0).clone().view(index.shape())
                                       : gather(x, dim, index);
                          });
  table.add<ComputeTypes>("take(self, index)", []<class T>(In<T> x, In<Int> index) {
    return index_select(x.flatten(), 0, from_start(index.flatten(), x.numel())).view(index.shape());
  });
  table.add<ComputeTypes>(
      "take_along_dim(self, indices, dim=None)",
      []<class T>(In<T> x, In<Int> index, std::optional<Int> dim) {
        if (!dim) return gather(x.flatten(), 0, index.flatten());
        const int d = existing_dim("take_along_dim", *dim, x.shape());
        const Shape others = broadcast_shape(
            "take_along_dim", x.shape().without(d),
            index.shape().without(existing_dim("take_along_dim", d, index.shape())));
        return gather(x.expand(others.with(d, x.size(d))), d,
                      from_start(index, x.size(d)).expand(others.with(d, index.size(d))));
      });
  table.add<ComputeTypes>("masked_select(self, mask)",
                          []<class T>(In<T> x, In<bool> mask) { return masked_select(x, mask); });
}

DEVSEL_INLINE void add_writes(Table& table) {
  constexpr auto in_place = [](Operator& op) { op.effect = Effect::in_place; };
  table.add<ComputeTypes>(
      "index_put|_unsafe_index_put(self, indices, values, accumulate=False)",
      []<class T>(In<T> x, IndexTensors indices, In<T> values, bool accumulate) {
        return index_put(x, index_items(indices), values.to(x.device()), accumulate);
      });
  in_place(table.add<ElementTypes>(
      "index_put_(self, indices, values, accumulate=False)",
      []<class T>(In<T> x, IndexTensors indices, In<T> values, bool accumulate) {
        return index_put_(x, index_items(indices), values.to(x.device()), accumulate);
      }));
  table.add<ComputeTypes>(
      "index_copy(self, dim, index, source)",
      []<class T>(In<T> x, Int dim, In<Int> index, In<T> source) {
        const Tensor<T> all = with_a_dimension(x);
        return index_put(all, along(all.shape(), dim, index), source).view(x.shape());
      });
  in_place(table.add<ElementTypes>("index_copy_(self, dim, index, source)",
                                   []<class T>(In<T> x, Int dim, In<Int> index, In<T> source) {
                                     const Tensor<T> all = with_a_dimension(x);
                                     index_put_(all, along(all.shape(), dim, index), source);
                                     return x;
                                   }));
  table.add<ComputeTypes>("index_fill(self, dim, index, value)",
                          []<class T>(In<T> x, Int dim, In<Int> index, In<T> value) {
                            // By a mask, so that a repeated index adds to the value's gradient only
                            // once.
                            const Tensor<bool> mask =
                                zeros<bool>(with_a_dimension(x).shape(), x.device());
                            index_put_(mask, along(mask.shape(), dim, index), true);
                            return where(mask.view(x.shape()), value, x);
                          });
  table.add<ComputeTypes>("index_add(self, dim, index, source, alpha=1)",
                          []<class T>(In<T> x, Int dim, In<Int> index, In<T> source, In<T> alpha) {
                            return index_add(x, dim, index, source, alpha.item());
                          });
  table.add<ComputeTypes>("masked_scatter(self, mask, source)",
                          []<class T>(In<T> x, In<bool> mask, In<T> source) {
                            return masked_scatter(x, mask, source);
                          });
}

DEVSEL_INLINE void add_indexing(Table& table) {
  add_reads(table);
  add_writes(table);
  add_embeddings(table);
  add_scatters(table);
  add_searches(table);
}

}  // namespace devsel::detail::graph::aten
