#pragma once

#include <cstdint>

#include <devsel/ops/indexing/kernel.hpp>
#include <devsel/tensor/tensor.hpp>

// Gather and scatter-add, from which every indexing op is built. Each is the other's gradient.
// Their callers check the shapes.

namespace devsel::detail {

/// Adds each element of `source` to `total`, at the place along `dim` that `index` names. `source`
/// broadcasts to `index`. Records no gradient.
template <AtomicAddable T>
void scatter_add_into(const char* op, const Tensor<T>& total, int dim,
                      const Tensor<std::int64_t>& index, const Tensor<T>& source,
                      Combine combine = Combine::add);

/// Like scatter_add_into, but it replaces the elements.
void scatter_into(const char* op, const TensorState& target, int dim, const TensorState& index,
                  const TensorState& source);

/// Like scatter_add_into, onto zeros of the given shape.
template <Number T>
Tensor<T> scattered(const char* op, const Shape& shape, int dim, const Tensor<std::int64_t>& index,
                    const Tensor<T>& source);

/// Fills `out` with the elements of `x` that `index` names along `dim`. `index` broadcasts to
/// `out`. Records no gradient.
void gather_into(const char* op, const TensorState& out, const TensorState& x, int dim,
                 const TensorState& index);

/// Like gather_into, as a new tensor in the shape of `index`.
Handle gathered(const char* op, const TensorState& x, int dim, const TensorState& index);

/// Like gathered, with a gradient.
template <Storable T>
Tensor<T> gather_along(const char* op, const Tensor<T>& x, int dim,
                       const Tensor<std::int64_t>& index);

/// A list of indices, expanded so that each names a whole slice along `dim` of `shape`.
Tensor<std::int64_t> slice_index(const char* op, const Tensor<std::int64_t>& index, Shape shape,
                                 int dim);

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/indexing/gather_scatter-inl.hpp>
#endif
