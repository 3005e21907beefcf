#pragma once

#include <devsel/core/format.hpp>
#include <devsel/tensor/tensor.hpp>

// What must hold before a library that knows nothing of devices or gradients gets a tensor's
// memory.

namespace devsel::detail {

inline void check_readable_by_others(const char* op, const AnyTensor& tensor) {
  if (!tensor.device().is_cpu())
    fail<DeviceError>("{}: the tensor is on {}; move it with .cpu()", op, tensor.device());
  if (handle_of(tensor)->layout.may_overlap())
    fail<ShapeError>("{}: the tensor's elements overlap, as after expand; clone() it first", op);
}

inline void check_writable_by_others(const char* op, const AnyTensor& tensor) {
  check_readable_by_others(op, tensor);
  if (tensor.requires_grad()) fail<Error>("{}: the tensor requires grad; detach() it first", op);
  if (handle_of(tensor)->storage->ownership() == Ownership::read_only)
    fail<Error>("{}: the tensor's memory is read-only; clone() it first", op);
}

}  // namespace devsel::detail
