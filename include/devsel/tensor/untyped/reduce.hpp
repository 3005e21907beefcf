#pragma once

#include <cstdint>

#include <devsel/backend/common/reduce.hpp>
#include <devsel/backend/cpu/loops/reduce.hpp>
#include <devsel/tensor/untyped/copy.hpp>
#include <devsel/tensor/untyped/dimensions.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

/// A reduction's input in the form that the kernel takes: contiguous, [outer, length, inner].
struct ReductionInput {
  Handle tensor;
  std::int64_t outer = 1;
  std::int64_t inner = 1;

  ReductionInput(const char* op, const TensorState& x, DimSet dims) {
    // Kept dimensions that follow the last reduced one stay inside; the others move to the front.
    int end = x.layout.dim();
    while (end > 0 && !dims.contains(end - 1)) inner *= x.shape()[--end];

    Layout order{{}, {}, x.layout.offset};
    const auto append = [&](int d) {
      order.shape.push_back(x.shape()[d]);
      order.strides.push_back(x.layout.strides[d]);
    };
    for (int d = 0; d < end; ++d) {
      if (!dims.contains(d)) append(d);
    }
    outer = order.numel();
    for (int d = 0; d < x.layout.dim(); ++d) {
      if (dims.contains(d) || d >= end) append(d);
    }
    tensor = as_contiguous(op, alias(x, order));
  }
};

/// Reduces `dims` of a tensor of T. Records no gradient.
template <class Reducer, class T>
Handle reduce(const char* op, const TensorState& x, DimSet dims, bool keepdim) {
  using Kernel = Reduce<Reducer, T>;
  using Out = typename Kernel::Out;
  Handle out = allocate(op, dims.reduced(x.shape(), keepdim), dtype_of<Out>, x.device());
  const ReductionInput in{op, x, dims};

  Launch launch{op, x.device()};
  launch.run(Kernel{launch.write<Out>(*out), launch.read<T>(*in.tensor), in.outer,
                    dims.length(x.shape()), in.inner});
  return out;
}

/// Undoes broadcasting: sums a floating-point tensor down to `shape`, which broadcasts to its own.
inline Handle sum_to_shape(const Handle& tensor, const Shape& shape) {
  if (tensor->shape() == shape) return tensor;

  DimSet dims;
  const int extra = tensor->layout.dim() - shape.dim();
  for (int d = 0; d < tensor->layout.dim(); ++d) {
    if (d < extra || shape[d - extra] != tensor->shape()[d]) dims.add(d);
  }

  const Handle terms = widened("sum", tensor);
  Handle total;
  visit_dtype<ComputeFloats>(terms->dtype,
                             [&]<class T>() { total = reduce<Sum, T>("sum", *terms, dims, true); });
  if (terms != tensor) total = with_precision("sum", *total, tensor->dtype);
  total->layout = Layout::contiguous(shape);
  return total;
}

}  // namespace devsel::detail
