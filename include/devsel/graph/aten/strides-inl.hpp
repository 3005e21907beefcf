#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>
#include <optional>

#include <devsel/graph/aten/limits.hpp>
#include <devsel/graph/aten/strides.hpp>
#include <devsel/graph/numbers.hpp>

namespace devsel::detail::graph::aten {

/// PyTorch's layout for the op's first argument, in the example. `broken_limit` has checked it.
DEVSEL_INLINE Layout example_of(Any x, const OpCall& call) {
  const Slot& slot = call.frame.graph.slots[call.node.arguments.front().slot.value_or(0)];
  if (!slot.example || slot.example->dim() != x.dim()) throw Error("its layout is not known");
  return *slot.example;
}

/// The same values, with their dimensions in memory in the order that `example` has.
DEVSEL_INLINE AnyTensor laid_out_like(Any x, const Layout& example) {
  Ints order(static_cast<std::size_t>(x.dim()));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](Int d) { return example.strides[d]; });
  return x.permute(order).contiguous();
}

DEVSEL_INLINE void add_strides(Table& table) {
  table.untyped(
      "as_strided(self, size, stride, storage_offset=None)",
      [](Any x, const Shape& size, const Shape& stride, std::optional<Int> offset,
         const OpCall& call) {
        const Layout example = example_of(x, call);
        const AnyTensor dense = laid_out_like(x, example);
        const Int start =
            read<Int>(calculate("sub", offset.value_or(example.offset), example.offset));

        // What lies around the tensor in our memory need not be what lay around PyTorch's.
        if (start >= 0 && start <= dense.numel()) {
          AnyTensor view = dense.as_strided(size, stride, dense.storage_offset() + start);
          if (view.numel() == 0 || start + Layout{size, stride}.span() <= dense.numel())
            return view;
        }
        throw ShapeError("as_strided: the view reaches outside its tensor");
      },
      Effect::view);

  table.untyped("sym_stride(self, dim)", [](Any x, Int dim, const OpCall& call) {
    const Layout example = example_of(x, call);
    const int own = existing_dim("stride", dim, x.shape());
    Int stride = 1;
    for (int d = 0; d < x.dim(); ++d) {
      if (example.strides[d] < example.strides[own]) stride *= std::max<Int>(x.size(d), 1);
    }
    return stride;
  });
  table.untyped("sym_storage_offset(self)", [](Any /*x*/) { return Int{0}; });
}

}  // namespace devsel::detail::graph::aten
