#pragma once

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/indexing/cpu.hpp>
#include <devsel/ops/indexing/gather_scatter.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

/// A tensor's layout, split into its indexed dimension and the rest.
struct IndexedLayout {
  Layout rest;
  IndexedDim dim{1, 0};

  IndexedLayout(const Layout& layout, int d) : rest{layout} {
    if (layout.dim() == 0) return;
    dim = {layout.shape[d], layout.strides[d]};
    rest.shape[d] = 1;
  }
};

template <AtomicAddable T>
void scatter_add_into(const char* op, const Tensor<T>& total, int dim,
                      const Tensor<std::int64_t>& index, const Tensor<T>& source, Combine combine) {
  const IndexedLayout out{handle_of(total)->layout, dim};
  const auto walk = Walk<3>::over(
      index.shape(), {&out.rest, &handle_of(source)->layout, &handle_of(index)->layout});

  Launch launch{op, total.device()};
  const ScatterAdd<T> scatter{
      launch.write(total), launch.read(source), launch.read(index), out.dim, walk, launch.faults()};
  if (walk.count == 0) return;

  // No kernel runs for an empty result, so none could report this.
  if (out.dim.size == 0) fail<ShapeError>("{}: every index is out of range for size 0", op);
  combine == Combine::add ? launch.run(scatter) : launch.run(ScatterCombine<T>{scatter, combine});
}

DEVSEL_INLINE void scatter_into(const char* op, const TensorState& target, int dim,
                                const TensorState& index, const TensorState& source) {
  const IndexedLayout out{target.layout, dim};
  const auto walk = Walk<3>::over(index.shape(), {&out.rest, &source.layout, &index.layout});
  if (walk.count == 0) return;
  if (out.dim.size == 0) fail<ShapeError>("{}: every index is out of range for size 0", op);

  Launch launch{op, target.device()};
  launch.run(Scatter{{launch.write<void>(target), launch.read<void>(source),
                      launch.read<std::int64_t>(index), element_size(target.dtype), out.dim, walk,
                      launch.faults()}});
}

template <Number T>
Tensor<T> scattered(const char* op, const Shape& shape, int dim, const Tensor<std::int64_t>& index,
                    const Tensor<T>& source) {
  using Sum = Combined<T>;
  const Tensor<Sum> total = filled<Sum>(op, shape, 0, source.device());
  scatter_add_into(op, total, dim, index, source.template to<Sum>());
  return total.template to<T>();
}

DEVSEL_INLINE void gather_into(const char* op, const TensorState& out, const TensorState& x,
                               int dim, const TensorState& index) {
  const IndexedLayout in{x.layout, dim};
  const auto walk = Walk<3>::over(out.shape(), {&out.layout, &in.rest, &index.layout});

  Launch launch{op, x.device()};
  launch.run(Gather{launch.write<void>(out), launch.read<void>(x), launch.read<std::int64_t>(index),
                    element_size(x.dtype), in.dim, walk, launch.faults()});
}

DEVSEL_INLINE Handle gathered(const char* op, const TensorState& x, int dim,
                              const TensorState& index) {
  Handle out = allocate(op, index.shape(), x.dtype, x.device());
  gather_into(op, *out, x, dim, index);
  return out;
}

template <Storable T>
Tensor<T> gather_along(const char* op, const Tensor<T>& x, int dim,
                       const Tensor<std::int64_t>& index) {
  Tensor<T> out{gathered(op, *handle_of(x), dim, *handle_of(index))};

  if constexpr (FloatingPoint<T>) {
    if (!needs_gradient(x)) return out;
    record(op, out,
           wrt(x, [op, shape = x.shape(), dim, index = Saved{index}](const Tensor<T>& grad) {
             return scattered(op, shape, dim, *index, grad);
           }));
  }
  return out;
}

DEVSEL_INLINE Tensor<std::int64_t> slice_index(const char* op, const Tensor<std::int64_t>& index,
                                               Shape shape, int dim) {
  if (index.dim() > 1) {
    fail<ShapeError>("{}: the index must have one dimension, but has shape {}", op, index.shape());
  }
  shape[dim] = index.numel();

  Tensor<std::int64_t> column = index.flatten();
  for (int d = dim + 1; d < shape.dim(); ++d) column = column.unsqueeze(-1);
  return column.expand(shape);
}

DEVSEL_INSTANTIATE_FOR_COMPUTE_FLOATS(scatter_add_into);
DEVSEL_INSTANTIATE(scatter_add_into<std::int32_t>);
DEVSEL_INSTANTIATE(scatter_add_into<std::int64_t>);
DEVSEL_INSTANTIATE_FOR_FLOATS(scattered);
DEVSEL_INSTANTIATE(scattered<std::int32_t>);
DEVSEL_INSTANTIATE(scattered<std::int64_t>);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(gather_along);

}  // namespace devsel::detail

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/indexing/cuda.cuh>
#endif
