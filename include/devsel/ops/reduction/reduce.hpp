#pragma once

#include <cstdint>

#include <devsel/ops/common/apply.hpp>
#include <devsel/ops/reduction/dims.hpp>
#include <devsel/ops/reduction/kernel.hpp>
#include <devsel/tensor/tensor.hpp>
#include <devsel/tensor/untyped/reduce.hpp>

// Helpers that the reduction ops share.

namespace devsel::detail {

inline DimSet dim_set(const char* op, const Dims& dims, const Shape& shape) {
  if (dims.list().empty()) return DimSet::all(shape.dim());

  DimSet set;
  for (const std::int64_t dim : dims.list()) {
    const int d = wrap_dim(op, dim, shape);
    if (set.contains(d)) fail<ShapeError>("{}: {} names dimension {} twice", op, dims.list(), d);
    set.add(d);
  }
  return set;
}

template <class Reducer, class T, class Wide = compute_t<T>,
          class Out = typename Reduce<Reducer, Wide>::Out>
Tensor<ResultOf<Out, T>> reduce(const char* op, const Tensor<T>& x, DimSet dims, bool keepdim) {
  if constexpr (Narrow<T>) {
    return reduce<Reducer>(op, x.detach().template to<Wide>(), dims, keepdim)
        .template to<ResultOf<Out, T>>();
  } else {
    return Tensor<Out>{reduce<Reducer, T>(op, *handle_of(x), dims, keepdim)};
  }
}

}  // namespace devsel::detail
