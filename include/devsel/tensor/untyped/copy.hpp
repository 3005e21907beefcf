#pragma once

#include <devsel/runtime/memory/transfer.hpp>
#include <devsel/tensor/untyped/state.hpp>

// Moving values between layouts, devices and dtypes. Nothing here records a gradient.

namespace devsel::detail {

/// Copies between tensors on one device. `from` must broadcast to the shape of `to`.
void copy_on_device(const char* op, const TensorState& to, const TensorState& from);

/// A contiguous copy on the same device.
Handle duplicate(const char* op, const TensorState& tensor);

/// The tensor itself if it is contiguous, else a copy that is.
Handle as_contiguous(const char* op, const Handle& tensor);

/// Copies between two devices. Both tensors must be contiguous and of the same size.
void copy_across(const TensorState& to, const TensorState& from, CopyMode mode);

/// A contiguous copy on another device, which must come from resolve().
Handle copy_to_device(const char* op, const Handle& tensor, Device device, CopyMode mode);

/// Copies between tensors on any devices. `from` must broadcast to the shape of `to`.
void copy_into(const char* op, const TensorState& to, const Handle& from, CopyMode mode);

/// The values in host memory, contiguous and ready to be read.
Handle contiguous_on_host(const char* op, const Handle& tensor);

template <Storable T>
void fill(const char* op, const TensorState& tensor, T value);

/// A contiguous copy with another element type.
template <Storable To, Storable From>
Handle converted(const char* op, const TensorState& tensor);

/// The same between two of float, Half and BFloat16, which are known only at run time.
Handle with_precision(const char* op, const TensorState& tensor, DType dtype);

/// Rounds float values into a half-precision tensor of their shape, and counts that as a change.
void round_into(const char* op, const TensorState& to, const TensorState& from);

/// The tensor itself, or if it is of half precision, a copy in float.
Handle widened(const char* op, const Handle& tensor);

/// Like fill, for a floating-point tensor whose type is known only at run time.
void fill_with_float(const char* op, const TensorState& tensor, float value);

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/tensor/untyped/copy-inl.hpp>
#endif
