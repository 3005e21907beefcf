#pragma once

#include <devsel/runtime/memory/transfer.hpp>
#include <devsel/tensor/untyped/state.hpp>

namespace devsel::detail {

/// Throws unless `target` may be changed in place.
void check_writable(const char* op, const Handle& target);

/// Throws unless a tensor that was saved for backward is still at `version`.
void check_unchanged(const TensorState& saved, std::uint64_t version);

/// Whether the address ranges that the two tensors span overlap.
bool share_memory(const TensorState& a, const TensorState& b);

/// Whether the two tensors have one shape, and each pair of elements has the same address.
bool are_same_elements(const TensorState& a, const TensorState& b);

/// Checks that `source` can be written to `target`, and returns it, or a copy of it if the write
/// could change it before it has all been read.
Handle unaliased_source(const char* op, const TensorState& target, const Handle& source);

/// Bumps the version counter of `target`, and tells autograd that it holds the values of `source`,
/// or constants if that is null.
void record_overwrite(const char* op, const Handle& target, const Handle& source);

/// Implements copy_: checks the tensors, copies the values, and records the change for autograd.
void overwrite(const char* op, const Handle& target, const Handle& source, CopyMode mode);

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/autograd/in_place-inl.hpp>
#endif
