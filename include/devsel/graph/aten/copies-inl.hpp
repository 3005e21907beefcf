#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <devsel/graph/aten/copies.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/shape/diagonal.hpp>
#include <devsel/ops/shape/pad.hpp>
#include <devsel/ops/shape/rearrange.hpp>
#include <devsel/ops/shape/repeat.hpp>

namespace devsel::detail::graph::aten {

template <class T>
using Tensors = std::vector<Tensor<T>>;

DEVSEL_INLINE DType result_dtype(const OpCall& call) {
  return call.frame.graph.slots.at(call.node.results.at(0).value_or(0)).dtype;
}

/// PyTorch skips tensors of shape [0], with which key-value caches start.
template <class T>
Tensor<T> cat_skipping_empty(Tensors<T> tensors, Int dim) {
  const auto is_skipped = [](In<T> x) { return x.shape() == Shape{0}; };
  if (!tensors.empty() && std::ranges::all_of(tensors, is_skipped)) return tensors.front().clone();
  std::erase_if(tensors, is_skipped);
  return cat(tensors, dim);
}

DEVSEL_INLINE void add_conversions(Table& table) {
  table.untyped(
      "to(self, copy==False)",
      [](Any x, const OpCall& call) { return cast(x, result_dtype(call)); }, Effect::may_copy);
  table.untyped(
      "type_as(self, other)", [](Any x, Any other) { return cast(x, other.dtype()); },
      Effect::may_copy);
  table.untyped("to|_to_copy|clone|lift_fresh_copy(self, copy==True)",
                [](Any x, const OpCall& call) {
                  return x.dtype() == result_dtype(call) ? x.clone() : cast(x, result_dtype(call));
                });
  table.untyped("copy(self, src)", [](Any x, Any source) {
    return cast(source, x.dtype()).expand(x.shape()).clone();
  });
  table.untyped(
      "copy_(self, src)", [](Any x, Any source) { return x.copy_(cast(source, x.dtype())); },
      Effect::in_place);
}

DEVSEL_INLINE void add_joins(Table& table) {
  table.add<StorableTypes>(
      "cat|concat|concatenate(tensors, dim=0)",
      []<class T>(const Tensors<T>& tensors, Int dim) { return cat_skipping_empty(tensors, dim); });
  table.add<StorableTypes>(
      "stack(tensors, dim=0)",
      []<class T>(const Tensors<T>& tensors, Int dim) { return stack(tensors, dim); });
  table.add<ElementTypes>("hstack(tensors)", []<class T>(Tensors<T> tensors) {
    for (Tensor<T>& x : tensors) x = x.dim() == 0 ? x.unsqueeze(0) : x;
    return cat(tensors, !tensors.empty() && tensors.front().dim() > 1 ? 1 : 0);
  });
  table.add<ElementTypes>("vstack(tensors)", []<class T>(Tensors<T> tensors) {
    for (Tensor<T>& x : tensors) x = x.dim() < 2 ? x.reshape({1, x.numel()}) : x;
    return cat(tensors, 0);
  });

  table.untyped("repeat(self, repeats)",
                [](Any x, const Shape& repeats) { return x.repeat(repeats); });
  table.add<ElementTypes>("tile(self, dims)",
                          []<class T>(In<T> x, const Shape& repeats) { return tile(x, repeats); });
  table.add<ElementTypes>("repeat_interleave(self, repeats, dim=None, output_size=None)",
                          []<class T>(In<T> x, const Value& repeats, std::optional<Integer> dim,
                                      const Value& /*known_size*/) {
                            if (repeats.get_if<AnyTensor>() == nullptr)
                              return repeat_interleave(x, read<Int>(repeats), dim);
                            return repeat_interleave(x, read<Tensor<Int>>(repeats), dim);
                          });
  table.add<NumberTypes>("meshgrid(tensors, indexing='ij')",
                         []<class T>(const Tensors<T>& vectors, const Value& indexing) {
                           return meshgrid(vectors, enumerator<Indexing>(indexing, {"ij", "xy"}));
                         });
}

DEVSEL_INLINE void add_padding(Table& table) {
  using Amounts = const std::vector<Integer>&;
  table.add<ElementTypes>(
      "pad|constant_pad_nd(self, pad, mode='constant', value=None)",
      []<class T>(In<T> x, Amounts amounts, const Value& mode, std::optional<T> value) {
        const auto kind =
            enumerator<PadMode>(mode, {"constant", "reflect", "replicate", "circular"});
        return pad(x, amounts, {kind, static_cast<double>(value.value_or(T{}))});
      });
  table.add("reflection_pad1d|reflection_pad2d|reflection_pad3d(self, padding)",
            []<class T>(In<T> x, Amounts amounts) { return pad(x, amounts, {PadMode::reflect}); });
  table.add(
      "replication_pad1d|replication_pad2d|replication_pad3d(self, padding)",
      []<class T>(In<T> x, Amounts amounts) { return pad(x, amounts, {PadMode::replicate}); });
}

DEVSEL_INLINE void add_rearrangements(Table& table) {
  table.add<ElementTypes>("flip(self, dims)", []<class T>(In<T> x, const Ints& dims) {
    return dims.empty() ? x.clone() : flip(x, dims);
  });
  table.add<ElementTypes>(
      "roll(self, shifts, dims=[])",
      []<class T>(In<T> x, const Dims& shifts, const Dims& dims) { return roll(x, shifts, dims); });
  table.add<ElementTypes>("tril(self, diagonal=0)",
                          []<class T>(In<T> x, Int offset) { return tril(x, offset); });
  table.add<ElementTypes>("triu(self, diagonal=0)",
                          []<class T>(In<T> x, Int offset) { return triu(x, offset); });
  table.add<ElementTypes>("diag(self, diagonal=0)",
                          []<class T>(In<T> x, Int offset) { return diag(x, offset); });
  table.add<ElementTypes>(
      "diag_embed(self, offset=0, dim1=-2, dim2=-1)",
      []<class T>(In<T> x, Int offset, Int a, Int b) { return diag_embed(x, offset, a, b); });

  table.add("pixel_shuffle(self, upscale_factor)",
            []<class T>(In<T> x, Int factor) { return pixel_shuffle(x, factor); });
  table.add("pixel_unshuffle(self, downscale_factor)",
            []<class T>(In<T> x, Int factor) { return pixel_unshuffle(x, factor); });
  table.untyped("channel_shuffle(self, groups)", [](Any x, Int groups) {
    return x.unflatten(1, {groups, -1}).transpose(1, 2).clone().view(x.shape());
  });

  table.add<ElementTypes>("select_scatter(self, src, dim, index)",
                          []<class T>(In<T> x, In<T> source, Int dim, Int index) {
                            return select_scatter(x, source, dim, index);
                          });
  table.add<ElementTypes>("slice_scatter(self, src, dim=0, start=None, end=None, step=1)",
                          []<class T>(In<T> x, In<T> source, Int dim, std::optional<Int> start,
                                      std::optional<Integer> end, Int step) {
                            return slice_scatter(x, source, dim, start.value_or(0), end, step);
                          });
}

DEVSEL_INLINE void add_copies(Table& table) {
  add_conversions(table);
  add_joins(table);
  add_padding(table);
  add_rearrangements(table);
}

}  // namespace devsel::detail::graph::aten
