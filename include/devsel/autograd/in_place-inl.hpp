#pragma once

#include <cstddef>
#include <cstdint>

#include <devsel/autograd/in_place.hpp>
#include <devsel/autograd/recording.hpp>
#include <devsel/autograd/view_geometry.hpp>
#include <devsel/core/format.hpp>
#include <devsel/tensor/untyped/copy.hpp>

namespace devsel::detail {

DEVSEL_INLINE void check_writable(const char* op, const Handle& target) {
  check_not_read_only(op, *target);
  if (!target->layout.is_contiguous() && target->layout.may_overlap()) {
    fail<Error>(
        "{}: several elements of this tensor share one place in memory (shape {}, strides "
        "{}); clone() it before writing to it",
        op, target->shape(), target->layout.strides);
  }
  if (grad_enabled && root_of(target)->is_trainable_leaf) {
    fail<Error>(
        "{}: a leaf that requires grad cannot be changed in place; do it inside a NoGrad "
        "scope",
        op);
  }
}

DEVSEL_INLINE void check_unchanged(const TensorState& saved, std::uint64_t version) {
  if (saved.storage->version() == version) return;
  fail<ChangedInPlace>(
      "a saved tensor of shape {} has been changed in place; change a clone() of it, or call "
      "backward first",
      saved.shape());
}

DEVSEL_INLINE bool share_memory(const TensorState& a, const TensorState& b) {
  const auto start = [](const TensorState& x) {
    return reinterpret_cast<std::uintptr_t>(x.data());
  };
  const auto end = [&](const TensorState& x) {
    return start(x) + (static_cast<std::size_t>(x.layout.span()) * element_size(x.dtype));
  };
  return a.device() == b.device() && !a.device().is_meta() && start(a) < end(b) &&
         start(b) < end(a);
}

DEVSEL_INLINE bool are_same_elements(const TensorState& a, const TensorState& b) {
  const bool same_order = a.layout.strides == b.layout.strides ||
                          (a.layout.is_contiguous() && b.layout.is_contiguous());
  const bool same_start = a.device().is_meta()
                              ? a.storage == b.storage && a.layout.offset == b.layout.offset
                              : a.data() == b.data();
  return a.device() == b.device() && same_start && a.shape() == b.shape() && same_order;
}

DEVSEL_INLINE Handle unaliased_source(const char* op, const TensorState& target,
                                      const Handle& source) {
  if (broadcast(target.shape(), source->shape()) != target.shape()) {
    fail<ShapeError>("{}: shape {} does not broadcast to the target's shape {}", op,
                     source->shape(), target.shape());
  }
  const bool is_safe = !share_memory(target, *source) || are_same_elements(target, *source);
  return is_safe ? source : duplicate(op, *source);
}

DEVSEL_INLINE void record_overwrite(const char* op, const Handle& target, const Handle& source) {
  target->storage->bump_version();
  if (!is_recorded(target) && !is_recorded(source)) return;

  const Handle& root = root_of(target);
  const ViewGeometry geometry{root->layout, target->layout};
  const auto to_source = [geometry, whole = root == target](const Handle& grad) {
    if (whole) return grad;
    const Handle laid_out =
        geometry.is_in_base_layout(*grad) ? grad : geometry.in_base_layout(*grad);
    return duplicate("view_backward", *alias(*laid_out, geometry.view));
  };

  // This rule runs last, and so may reuse the gradient. Then filling a tensor view by view does not
  // copy all of its gradient for each view.
  const auto to_old_values = [geometry](const Handle& grad) {
    const bool reuses = is_unshared(grad) && geometry.is_in_base_layout(*grad);
    Handle rest = reuses ? grad : geometry.in_base_layout(*grad);
    fill_with_float("view_backward", *alias(*rest, geometry.view), 0);
    return rest;
  };

  Recording recording;
  recording.add(source, Rule{to_source});
  recording.add(root, Rule{to_old_values});
  recording.finish(op, *root);
}

DEVSEL_INLINE void overwrite(const char* op, const Handle& target, const Handle& source,
                             CopyMode mode) {
  check_writable(op, target);
  const Handle safe = unaliased_source(op, *target, source);
  if (!are_same_elements(*target, *safe)) copy_into(op, *target, safe, mode);
  record_overwrite(op, target, source);
}

}  // namespace devsel::detail
