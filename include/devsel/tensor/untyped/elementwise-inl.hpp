#pragma once

#include <cstring>
#include <initializer_list>

#include <devsel/backend/common/map.hpp>
#include <devsel/backend/cpu/loops/map.hpp>
#include <devsel/core/format.hpp>
#include <devsel/runtime/placement.hpp>
#include <devsel/tensor/untyped/dimensions.hpp>
#include <devsel/tensor/untyped/elementwise.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

DEVSEL_INLINE MapInput AnyInput::bind(Launch& launch) const {
  if (!is_host_scalar()) return {launch.read<void>(*tensor), 0, tensor->dtype};

  MapInput scalar{nullptr, scalar_bytes};
  if (tensor != nullptr) {
    tensor->storage->wait_for_host(Access::read);
    if (tracer != nullptr) tracer->used_on_host(tensor->storage);
    if (is_narrow(tensor->dtype)) {
      alignas(float) std::byte wide[sizeof(float)];
      cpu::widen_run(tensor->dtype, wide, tensor->data(), 1);
      std::memcpy(&scalar.scalar_bytes, wide, sizeof wide);
    } else {
      std::memcpy(&scalar.scalar_bytes, tensor->data(), element_size(tensor->dtype));
    }
  }
  return scalar;
}

DEVSEL_NOINLINE DEVSEL_INLINE Handle allocate_result(const char* op, DType dtype,
                                                     std::initializer_list<AnyInput> inputs) {
  const TensorState* first = nullptr;
  Shape shape;
  for (const AnyInput& input : inputs) {
    if (input.is_host_scalar()) continue;

    const Shape& next = input.tensor->shape();
    if (first == nullptr) {
      first = input.tensor;
      shape = next;
    }
    check_same_device(op, first->device(), input.tensor->device());
    if (shape != next) shape = broadcast_shape(op, shape, next);
  }
  return allocate(op, shape, dtype, first == nullptr ? Device{} : first->device());
}

DEVSEL_NOINLINE DEVSEL_INLINE const Shape* fast_path_shape(std::initializer_list<AnyInput> inputs) {
  const Shape* shape = nullptr;
  for (const AnyInput& input : inputs) {
    const TensorState* tensor = input.tensor;
    if (tensor == nullptr || tensor->storage->pending() != nullptr) return nullptr;
    if (!tensor->device().is_cpu() || !tensor->layout.is_contiguous()) return nullptr;
    if (is_narrow(tensor->dtype) || tensor->storage->trace_mark != TraceMark::none) return nullptr;
    if (shape != nullptr && *shape != tensor->shape()) return nullptr;
    shape = &tensor->shape();
  }
  const bool is_small = shape->numel() <= cpu::elements_per_thread;
  return is_small && tracer == nullptr && !PlacementLog::instance().is_enabled() ? shape : nullptr;
}

}  // namespace devsel::detail
