#pragma once

#include <memory>
#include <utility>
#include <vector>

#include <devsel/autograd/graph.hpp>
#include <devsel/tensor/untyped/copy.hpp>

// One gradient rule works for every kind of view: give the gradient the strides of the base, and
// the view's own layout then selects the right part of it.

namespace devsel::detail {

/// The layouts of a view and its base, with offsets counted from the base's first element.
struct ViewGeometry {
  Layout base;
  Layout view;

  ViewGeometry(const TensorState& root, const TensorState& part)
      : base{root.layout}, view{part.layout} {
    view.offset = view.numel() == 0 ? 0 : view.offset - base.offset;
    base.offset = 0;
  }

  /// An uninitialised gradient for the base, laid out as the base is.
  Handle allocate_like_base(const TensorState& grad) const {
    Handle whole = allocate("view_backward", {base.span()}, grad.dtype, grad.device());
    whole->layout = base;
    return whole;
  }

  /// The view's layout, with each expanded (stride 0) dimension cut to size 1.
  Layout without_repeats() const {
    Layout distinct = view;
    for (int d = 0; d < view.dim(); ++d) {
      if (view.strides[d] == 0 && view.shape[d] > 1) distinct.shape[d] = 1;
    }
    return distinct;
  }

  /// The base's gradient, given the view's gradient already summed over its expanded dimensions.
  Handle spread(const Handle& summed) const {
    const Layout distinct = without_repeats();
    const bool covers_base = distinct.numel() == base.numel();
    if (covers_base && distinct.is_contiguous() && base.is_contiguous()) {
      const Handle flat = as_contiguous("view_backward", summed);
      return alias(*flat, Layout::contiguous(base.shape, flat->layout.offset));
    }

    Handle whole = allocate_like_base(*summed);
    if (!covers_base) fill_with_float("view_backward", *whole, 0);
    copy_on_device("view_backward", *alias(*whole, distinct), *summed);
    return whole;
  }

  /// The base's gradient, copied into the base's layout.
  Handle in_base_layout(const Handle& grad) const {
    Handle whole = allocate_like_base(*grad);
    copy_on_device("view_backward", *whole, *grad);
    return whole;
  }
};

/// Where to send the gradient of a tensor that requires grad. A view gets a new node for each use,
/// so the node cannot go stale when the base is changed in place.
inline Edge edge_to(const Handle& tensor) {
  const Handle& root = root_of(tensor);
  Edge edge{root->node, root->node ? nullptr : root, root->shape(), root->device()};
  if (root == tensor) return edge;

  const ViewGeometry geometry{*root, *tensor};
  const auto precede = [&](const Shape& shape, Rule rule) {
    std::vector<Branch> branches;
    branches.push_back({std::move(edge), std::move(rule)});
    edge = {std::make_shared<Node>("view", std::move(branches)), nullptr, shape, tensor->device()};
  };
  precede(geometry.without_repeats().shape,
          Rule{[geometry](const Handle& grad) { return geometry.spread(grad); }});

  // The backward pass sums over the expanded dimensions to reach that shape. Leaving the sum to it
  // means that a program which never calls backward compiles no sum.
  if (edge.shape != tensor->shape()) {
    precede(tensor->shape(), Rule{[](const Handle& grad) { return grad; }});
  }
  return edge;
}

}  // namespace devsel::detail
