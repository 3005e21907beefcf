#pragma once

#include <optional>

#include <devsel/graph/aten/embeddings.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/comparison/clamp.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/counting/counting.hpp>
#include <devsel/ops/embedding_bag/embedding_bag.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/scan/scan.hpp>
#include <devsel/ops/subscript/subscript.hpp>

namespace devsel::detail::graph::aten {

/// The same values, with each row's gradient divided by how often `index` names it.
template <class T>
Tensor<T> scaled_by_frequency(In<T> weight, In<Int> index) {
  if (!weight.requires_grad()) return weight;
  const Tensor<Int> counts = clamp_min(bincount(index.flatten(), weight.size(0)), 1);
  return weight.detach() + ((weight - weight.detach()) / counts.unsqueeze(1).to<T>());
}

template <class T>
Tensor<T> bags(In<T> weight, Tensor<Int> index, Tensor<Int> offsets, const Value& mode,
               Tensor<T> scales, bool has_end, std::optional<Int> padding) {
  if (has_end) {
    const Int end = offsets.select(0, -1).item();
    offsets = offsets.slice(0, 0, -1);
    index = index.slice(0, 0, end);
    if (scales.defined()) scales = scales.slice(0, 0, end);
  }
  if (padding) {
    const Tensor<bool> is_kept = index != *padding;
    const Tensor<Int> kept_before = cat({zeros<Int>({1}, index.device()), cumsum(is_kept, 0)});
    offsets = index_select(kept_before, 0, offsets);
    index = masked_select(index, is_kept);
    if (scales.defined()) scales = masked_select(scales, is_kept);
  }
  return embedding_bag(index, weight, offsets,
                       {enumerator<BagMode>(mode, {"sum", "mean", "max"}), scales});
}

// Gradients are always dense, with the values that sparse ones would have.
DEVSEL_INLINE void add_embeddings(Table& table) {
  table.add<FloatTypes>(
      "embedding(weight, indices, padding_idx=-1, scale_grad_by_freq=False, sparse=False)",
      []<class T>(In<T> weight, In<Int> index, Int padding, bool is_scaled, bool /*sparse*/) {
        return embedding(index, is_scaled ? scaled_by_frequency(weight, index) : weight,
                         padding < 0 ? std::nullopt : std::optional{padding});
      });
  table.add<BitTypes>(
      "embedding(weight, indices, padding_idx=-1, scale_grad_by_freq=False, sparse=False)",
      []<class T>(In<T> weight, In<Int> index, Int /*padding*/, bool /*is_scaled*/,
                  bool /*sparse*/) {
        return index_select(weight, 0, index.flatten())
            .view(index.shape().with(index.dim(), weight.size(1)));
      });

  // A negative padding_idx counts from the end in the first, and means none in the second.
  table.add(
      "embedding_bag(weight, indices, offsets, scale_grad_by_freq==False, mode=0, sparse=False, "
      "per_sample_weights=None, include_last_offset=False, padding_idx=None)",
      []<class T>(In<T> weight, In<Int> index, In<Int> offsets, const Value& mode, bool /*sparse*/,
                  In<T> scales, bool has_end, std::optional<Int> padding) {
        if (padding && *padding < 0) *padding += weight.size(0);
        return bags(weight, index, offsets, mode, scales, has_end, padding);
      });
  table.add(
      "_embedding_bag|_embedding_bag_forward_only(weight, indices, offsets, "
      "scale_grad_by_freq==False, mode=0, sparse=False, per_sample_weights=None, "
      "include_last_offset=False, padding_idx=-1)",
      []<class T>(In<T> weight, In<Int> index, In<Int> offsets, const Value& mode, bool /*sparse*/,
                  In<T> scales, bool has_end, Int padding) {
        return bags(weight, index, offsets, mode, scales, has_end,
                    padding < 0 ? std::nullopt : std::optional{padding});
      });
}

}  // namespace devsel::detail::graph::aten
