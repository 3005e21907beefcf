#pragma once

#include <algorithm>
#include <optional>

#include <devsel/graph/aten/copies.hpp>
#include <devsel/graph/aten/rearrangements.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/shape/rearrange.hpp>
#include <devsel/ops/shape/repeat.hpp>

namespace devsel::detail::graph::aten {

/// PyTorch skips tensors of shape [0], with which key-value caches start.
template <class T>
Tensor<T> cat_skipping_empty(Tensors<T> tensors, Int dim) {
  const auto is_skipped = [](In<T> x) { return x.shape() == Shape{0}; };
  if (!tensors.empty() && std::ranges::all_of(tensors, is_skipped)) return tensors.front().clone();
  std::erase_if(tensors, is_skipped);
  return cat(tensors, dim);
}

DEVSEL_INLINE AnyTensor copy_as(Any x, DType dtype) {
  return x.dtype() == dtype ? x.clone() : cast(x, dtype);
}

DEVSEL_INLINE void add_conversions(Table& table) {
  table.untyped(
      "to(self, copy==False)",
      [](Any x, const OpCall& call) { return cast(x, result_dtype(call)); }, Effect::may_copy);
  table.untyped(
      "type_as|to.other(self, other, copy==False)",
      [](Any x, Any other) { return cast(x, other.dtype()); }, Effect::may_copy);
  table.untyped("_to_copy|clone|lift_fresh_copy(self)",
                [](Any x, const OpCall& call) { return copy_as(x, result_dtype(call)); });
  table.untyped("to(self, copy)", [](Any x, bool /*is_true*/, const OpCall& call) {
    return copy_as(x, result_dtype(call));
  });
  table.untyped("resize|resize_(self, size)", [](Any x, const Shape& size) {
    const AnyTensor kept = x.flatten().slice(0, 0, size.numel());
    const AnyTensor resized = cast(zeros<bool>(size, x.device()), x.dtype());
    resized.flatten().slice(0, 0, kept.numel()).copy_(kept);
    return resized;
  });
  table.untyped("copy(self, src)", [](Any x, Any source) {
    return cast(source, x.dtype()).expand(x.shape()).clone();
  });
  table.untyped(
      "copy_(self, src)", [](Any x, Any source) { return x.copy_(cast(source, x.dtype())); },
      Effect::in_place);
}

DEVSEL_INLINE void add_joins(Table& table) {
  table.add<ElementTypes>(
      "cat|concat|concatenate(tensors, dim=0)",
      []<class T>(const Tensors<T>& tensors, Int dim) { return cat_skipping_empty(tensors, dim); });
  table.add<ElementTypes>("stack(tensors, dim=0)", []<class T>(const Tensors<T>& tensors, Int dim) {
    return stack(tensors, dim);
  });
  table.add<ComputeTypes>("hstack(tensors)", []<class T>(Tensors<T> tensors) {
    for (Tensor<T>& x : tensors) x = x.dim() == 0 ? x.unsqueeze(0) : x;
    return cat_skipping_empty(tensors, !tensors.empty() && tensors.front().dim() > 1 ? 1 : 0);
  });
  table.add<ComputeTypes>("vstack|row_stack(tensors)", []<class T>(Tensors<T> tensors) {
    for (Tensor<T>& x : tensors) x = x.dim() < 2 ? x.reshape({1, x.numel()}) : x;
    return cat(tensors, 0);
  });
  table.add<ComputeTypes>("column_stack(tensors)", []<class T>(Tensors<T> tensors) {
    for (Tensor<T>& x : tensors) x = x.dim() < 2 ? x.reshape({x.numel(), 1}) : x;
    return cat(tensors, 1);
  });

  table.untyped("repeat(self, repeats)",
                [](Any x, const Shape& repeats) { return x.repeat(repeats); });
  table.add<ComputeTypes>("tile(self, dims)",
                          []<class T>(In<T> x, const Shape& repeats) { return tile(x, repeats); });
  table.add<ComputeTypes>("repeat_interleave(self, repeats, dim=None, output_size=None)",
                          []<class T>(In<T> x, const Value& repeats, std::optional<Integer> dim,
                                      const Value& /*known_size*/) {
                            if (repeats.get_if<AnyTensor>() == nullptr)
                              return repeat_interleave(x, read<Int>(repeats), dim);
                            return repeat_interleave(x, read<Tensor<Int>>(repeats), dim);
                          });
  table.add<IntegerTypes>(
      "repeat_interleave.Tensor(repeats, output_size=None)",
      []<class T>(In<Int> repeats, const Value& /*known_size*/) {
        return repeat_interleave(arange(repeats.numel(), repeats.device()), repeats).to<T>();
      });
  table.add<ComputeTypes>("meshgrid(tensors, indexing='ij')",
                          []<class T>(const Tensors<T>& vectors, const Value& indexing) {
                            return meshgrid(vectors, enumerator<Indexing>(indexing, {"ij", "xy"}));
                          });
}

DEVSEL_INLINE void add_copies(Table& table) {
  add_conversions(table);
  add_joins(table);

  add_rearrangements(table);
}

}  // namespace devsel::detail::graph::aten
