#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <devsel/graph/aten/strides.hpp>
#include <devsel/graph/aten/views.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/shape/rearrange.hpp>

namespace devsel::detail::graph::aten {

/// Consecutive pieces along `dim`, which end at `ends`.
DEVSEL_INLINE std::vector<AnyTensor> cut_at(Any x, const Ints& ends, Int dim) {
  std::vector<AnyTensor> pieces;
  Int start = 0;
  for (const Int end : ends) pieces.push_back(x.slice(dim, std::exchange(start, end), end));
  return pieces;
}

/// The dimensions that are not moved keep their order.
DEVSEL_INLINE AnyTensor moved(Any x, const Ints& from, const Ints& to) {
  if (from.size() != to.size()) throw ShapeError("movedim: its lists differ in length");
  if (x.dim() == 0) return x;

  Ints order(static_cast<std::size_t>(x.dim()), -1);
  for (std::size_t i = 0; i < from.size(); ++i) {
    order[static_cast<std::size_t>(existing_dim("movedim", to[i], x.shape()))] =
        existing_dim("movedim", from[i], x.shape());
  }
  for (Int d = 0; d < x.dim(); ++d) {
    const auto vacancy = std::ranges::find(order, -1);
    if (vacancy != order.end() && std::ranges::find(order, d) == order.end()) *vacancy = d;
  }
  return x.permute(order);
}

DEVSEL_INLINE void add_reshapes(Table& table) {
  // A view that PyTorch's layout allowed may need a copy here.
  constexpr Effect may_copy = Effect::may_copy;
  table.untyped(
      "view|_unsafe_view(self, size)", [](Any x, const Shape& size) { return x.reshape(size); },
      may_copy);
  table.untyped(
      "reshape(self, shape)", [](Any x, const Shape& shape) { return x.reshape(shape); }, may_copy);
  table.untyped(
      "view_as|reshape_as(self, other)", [](Any x, Any other) { return x.reshape(other.shape()); },
      may_copy);
  table.untyped(
      "flatten(self, start_dim=0, end_dim=-1)",
      [](Any x, Int start, Int end) { return x.flatten(start, end); }, may_copy);
  table.untyped("ravel(self)", [](Any x) { return x.flatten().contiguous(); }, may_copy);
  table.untyped("contiguous(self)", [](Any x) { return x.contiguous(); }, may_copy);

  table.view("unflatten(self, dim, sizes)",
             [](Any x, Int dim, const Shape& sizes) { return x.unflatten(dim, sizes); });
  table.view("squeeze(self)", [](Any x) { return x.squeeze(); });
  table.view("squeeze(self, dim)", [](Any x, const Shape& dims) { return x.squeeze(dims); });
  table.view("unsqueeze(self, dim)", [](Any x, Int dim) { return x.unsqueeze(dim); });
  table.view("atleast_1d(self)", [](Any x) { return x.dim() < 1 ? x.unsqueeze(0) : x; });
  table.view("atleast_2d(self)", [](Any x) { return x.dim() < 2 ? x.view({1, x.numel()}) : x; });
  table.view("atleast_3d(self)", [](Any x) {
    if (x.dim() < 2) return x.view({1, x.numel(), 1});
    return x.dim() == 2 ? x.unsqueeze(2) : x;
  });
  table.view("expand|broadcast_to(self, size, implicit=False)",
             [](Any x, const Shape& size, bool /*implicit*/) { return x.expand(size); });
  table.view("expand_as(self, other)", [](Any x, Any other) { return x.expand(other.shape()); });
  table.view("alias|lift_fresh|positive|resolve_conj|resolve_neg(self)", [](Any x) { return x; });
  table.view("detach(self)", [](Any x) { return x.detach(); });

  table.untyped("broadcast_tensors(tensors)", [](std::vector<AnyTensor> tensors) {
    Shape shape;
    for (Any x : tensors) shape = broadcast_shape("broadcast_tensors", shape, x.shape());
    for (AnyTensor& x : tensors) x = x.expand(shape);
    return tensors;
  });
}

DEVSEL_INLINE void add_permutations(Table& table) {
  table.view("permute(self, dims)", [](Any x, const Shape& dims) { return x.permute(dims); });
  table.view("transpose|swapdims(self, dim0, dim1)",
             [](Any x, Int a, Int b) { return x.transpose(a, b); });
  table.view("swapaxes(self, axis0, axis1)", [](Any x, Int a, Int b) { return x.transpose(a, b); });
  table.view("t|matrix_H(self)", [](Any x) { return x.t(); });
  table.view("mT|mH(self)", [](Any x) { return x.dim() == 0 ? x : x.transpose(-2, -1); });
  table.view("numpy_T(self)", [](Any x) {
    Shape order;
    for (int d = x.dim() - 1; d >= 0; --d) order.push_back(d);
    return x.permute(order);
  });
  table.view("movedim|moveaxis(self, source, destination)",
             [](Any x, const Ints& from, const Ints& to) { return moved(x, from, to); });
}

DEVSEL_INLINE void add_parts(Table& table) {
  table.view("select(self, dim, index)",
             [](Any x, Int dim, Int index) { return x.select(dim, index); });
  table.view("narrow(self, dim, start, length)",
             [](Any x, Int dim, Int start, Int length) { return x.narrow(dim, start, length); });
  table.view("slice(self, dim=0, start=None, end=None, step=1)",
             [](Any x, Int dim, std::optional<Int> start, std::optional<Integer> end, Int step) {
               return x.slice(dim, start.value_or(0), end, step);
             });
  table.view("diagonal(self, offset=0, dim1=0, dim2=1)",
             [](Any x, Int offset, Int a, Int b) { return x.diagonal(offset, a, b); });
  table.view("unfold(self, dimension, size, step)",
             [](Any x, Int dim, Int size, Int step) { return x.unfold(dim, size, step); });

  constexpr auto viewing = [](Operator& op) { op.effect = Effect::view; };
  viewing(table.add<ElementTypes>("split|unsafe_split(self, split_size, dim=0)",
                                  []<class T>(In<T> x, const Value& size, Int dim) {
                                    return size.get_if<Value::List>() != nullptr
                                               ? split(x, read<Ints>(size), dim)
                                               : split(x, read<Int>(size), dim);
                                  }));
  viewing(table.add<ElementTypes>(
      "split_with_sizes(self, split_sizes, dim=0)",
      []<class T>(In<T> x, const Ints& sizes, Int dim) { return split(x, sizes, dim); }));
  viewing(table.add<ElementTypes>(
      "chunk|unsafe_chunk(self, chunks, dim=0)",
      []<class T>(In<T> x, Int chunks, Int dim) { return chunk(x, chunks, dim); }));
  viewing(table.add<ElementTypes>("unbind(self, dim=0)",
                                  []<class T>(In<T> x, Int dim) { return unbind(x, dim); }));

  table.view("tensor_split(self, indices, dim=0)", [](Any x, Ints ends, Int dim) {
    ends.push_back(x.size(dim));
    return cut_at(x, ends, dim);
  });
  table.view(
      "tensor_split(self, sections, dim=0)", [](Any x, Int sections, Int dim, const OpCall& call) {
        if (sections != std::ssize(call.node.results))
          throw Error("tensor_split: the graph expects another number of pieces");
        Ints ends;
        for (Int i = 1; i <= sections; ++i)
          ends.push_back((i * (x.size(dim) / sections)) + std::min(i, x.size(dim) % sections));
        return cut_at(x, ends, dim);
      });
}

DEVSEL_INLINE void add_views(Table& table) {
  add_reshapes(table);
  add_permutations(table);
  add_parts(table);
  add_strides(table);
}

}  // namespace devsel::detail::graph::aten
