#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/cpu/loops/copy.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/runtime/memory/transfer.hpp>
#include <devsel/runtime/placement.hpp>
#include <devsel/tensor/untyped/copy.hpp>
#include <devsel/tensor/untyped/elementwise.hpp>
#include <devsel/tensor/untyped/kernel.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

DEVSEL_INLINE void copy_on_device(const char* op, const TensorState& to, const TensorState& from) {
  Launch launch{op, to.device()};
  launch.run(StridedCopy{launch.write<void>(to), launch.read<void>(from), element_size(to.dtype),
                         Walk<2>::over(to.shape(), {&to.layout, &from.layout})});
}

DEVSEL_INLINE Handle duplicate(const char* op, const TensorState& tensor) {
  Handle copy = allocate(op, tensor.shape(), tensor.dtype, tensor.device());
  copy_on_device(op, *copy, tensor);
  return copy;
}

DEVSEL_INLINE Handle as_contiguous(const char* op, const Handle& tensor) {
  return tensor->layout.is_contiguous() ? tensor : duplicate(op, *tensor);
}

DEVSEL_INLINE void copy_across(const TensorState& to, const TensorState& from, CopyMode mode) {
  if (to.device().is_meta()) return;
  check_has_values("copy", from.device());

  PlacementLog& log = PlacementLog::instance();
  if (log.is_enabled())
    log.write({{}, "copy", to.device(), from.device(), to.shape(), to.nbytes()});
  transfer({*to.storage, to.byte_offset()}, {*from.storage, from.byte_offset()}, to.nbytes(), mode);
}

DEVSEL_INLINE Handle copy_to_device(const char* op, const Handle& tensor, Device device,
                                    CopyMode mode) {
  check_has_values(op, tensor->device());
  const bool needs_pinned = device.is_cpu() && mode == non_blocking;
  Handle copy = needs_pinned ? allocate_pinned(op, tensor->shape(), tensor->dtype)
                             : allocate(op, tensor->shape(), tensor->dtype, device);
  copy_across(*copy, *as_contiguous(op, tensor), mode);
  return copy;
}

DEVSEL_INLINE void copy_into(const char* op, const TensorState& to, const Handle& from,
                             CopyMode mode) {
  if (to.device() == from->device()) {
    copy_on_device(op, to, *from);
  } else if (to.layout.is_contiguous() && to.layout.numel() == from->layout.numel()) {
    copy_across(to, *as_contiguous(op, from), mode);
  } else {
    copy_on_device(op, to, *copy_to_device(op, from, to.device(), mode));
  }
}

DEVSEL_INLINE Handle contiguous_on_host(const char* op, const Handle& tensor) {
  check_has_values(op, tensor->device());
  if (tensor->device().is_cuda()) return copy_to_device(op, tensor, Device{}, CopyMode::blocking);
  tensor->storage->wait_for_host(Access::read);
  return as_contiguous(op, tensor);
}

template <Storable T>
void fill(const char* op, const TensorState& tensor, T value) {
  map_into(op, tensor, Cast<compute_t<T>>{}, Input<compute_t<T>>{value});
}

template <Storable To, Storable From>
Handle converted(const char* op, const TensorState& tensor) {
  return map_new(op, dtype_of<To>, Cast<compute_t<To>>{}, Input<compute_t<From>>{&tensor});
}

DEVSEL_INLINE Handle with_precision(const char* op, const TensorState& tensor, DType dtype) {
  return map_new(op, dtype, Cast<float>{}, Input<float>{&tensor});
}

DEVSEL_INLINE void round_into(const char* op, const TensorState& to, const TensorState& from) {
  map_into(op, to, Cast<float>{}, Input<float>{&from});
  to.storage->bump_version();
}

DEVSEL_INLINE Handle widened(const char* op, const Handle& tensor) {
  return is_half_precision(tensor->dtype) ? with_precision(op, *tensor, DType::float32) : tensor;
}

DEVSEL_INLINE void fill_with_float(const char* op, const TensorState& tensor, float value) {
  visit_dtype<ComputeFloats>(compute_dtype(tensor.dtype),
                             [&]<class T>() { fill<T>(op, tensor, value); });
}

DEVSEL_INSTANTIATE_FOR_ELEMENTS(fill);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(converted, float);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(converted, double);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(converted, std::int32_t);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(converted, std::int64_t);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(converted, std::uint8_t);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(converted, bool);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(converted, Half);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(converted, BFloat16);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(converted, std::int8_t);

}  // namespace devsel::detail

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/tensor/untyped/cuda.cuh>
#endif
