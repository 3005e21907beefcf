#pragma once

// One gradient rule works for every kind of view: give the gradient the strides of the base, and
// the view's own layout then selects the right part of it.

#include <memory>
#include <utility>

#include <devsel/tensor/untyped/copy.hpp>
#include <devsel/tensor/untyped/state.hpp>

namespace devsel::detail {

/// Identifies a view, and through `parent` the views that it was taken from, without keeping their
/// memory alive. It is how retain_grad tells a view's uses from those of its base.
struct Lineage {
  std::shared_ptr<Lineage> parent;

  explicit Lineage(std::shared_ptr<Lineage> taken_from) : parent{std::move(taken_from)} {}

  // A loop, since recursion would overflow the stack on a long chain of views.
  ~Lineage() {
    while (parent.use_count() == 1) parent = std::shared_ptr{parent->parent};
  }
};

/// The layouts of a view and its base, with offsets counted from the base's first element.
struct ViewGeometry {
  Layout base;
  Layout view;  ///< With each expanded (stride 0) dimension cut to size 1.

  ViewGeometry(const Layout& whole, const Layout& part) : base{whole}, view{part} {
    view.offset = view.numel() == 0 ? 0 : view.offset - base.offset;
    base.offset = 0;
    for (int d = 0; d < view.dim(); ++d) {
      if (view.strides[d] == 0 && view.shape[d] > 1) view.shape[d] = 1;
    }
  }

  /// The base's gradient, given that of the view alone, whose elements must not overlap.
  Handle spread(const Handle& part) const {
    const bool covers_base = view.numel() == base.span();
    if (covers_base && view.is_contiguous() && base.is_contiguous()) {
      const Handle flat = as_contiguous("view_backward", part);
      return alias(*flat, Layout::contiguous(base.shape, flat->layout.offset));
    }

    Handle whole = allocate_like_base(*part);
    if (!covers_base) fill_with_float("view_backward", *whole, 0);
    copy_on_device("view_backward", *alias(*whole, view), *part);
    return whole;
  }

  bool is_in_base_layout(const TensorState& grad) const {
    return grad.layout.offset == 0 && grad.layout.strides == base.strides;
  }

  /// A copy of the base's gradient, in the base's layout.
  Handle in_base_layout(const TensorState& grad) const {
    Handle whole = allocate_like_base(grad);
    copy_on_device("view_backward", *whole, grad);
    return whole;
  }

  /// Uninitialised.
  Handle allocate_like_base(const TensorState& grad) const {
    Handle whole = allocate("view_backward", {base.span()}, grad.dtype, grad.device());
    whole->layout = base;
    return whole;
  }
};

}  // namespace devsel::detail
