#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <vector>

#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/common/apply.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/indexing/gather_scatter.hpp>
#include <devsel/ops/subscript/items.hpp>
#include <devsel/ops/subscript/kernel.hpp>
#include <devsel/ops/subscript/nonzero.hpp>

namespace devsel::detail {

/// The elements that a list of index items selects. Integers, slices and new axes give a view, and
/// index tensors then pick from some of its dimensions. It is a template so that only programs that
/// index compile it.
template <std::same_as<std::int64_t> Index = std::int64_t>
class Selection {
 public:
  Selection(const char* op, const AnyTensor& x, const std::vector<IndexItem>& items)
      : op_{op}, view_{x.view(x.shape())} {
    int unnamed = x.dim();
    int ellipses = 0;
    for (const IndexItem& item : items) {
      unnamed -= item.dims();
      ellipses += item.kind == IndexItem::Kind::ellipsis ? 1 : 0;
    }
    if (unnamed < 0)
      fail<ShapeError>("{}: there are {} indices for shape {}", op, x.dim() - unnamed, x.shape());
    if (ellipses > 1) fail<ShapeError>("{}: there can be only one ellipsis", op);

    int dim = 0;
    for (const IndexItem& item : items)
      dim += item.kind == IndexItem::Kind::ellipsis ? unnamed : apply_item(item, dim);
    if (picks()) gather_picked_dims();
  }

  const AnyTensor& view() const { return view_; }
  bool picks() const { return !indices_.empty(); }

  /// The shape of what is selected.
  Shape shape() const { return with_picked(view_.shape(), picked_); }

  /// The picked elements of a tensor in the shape of the view, and what they are to be read and
  /// written as: the slices of `places` along `dim` that `index` names.
  struct Places {
    Handle places;
    int dim;
    Tensor<Index> index;
  };

  Places in(const AnyTensor& whole) const {
    const Layout& layout = handle_of(whole)->layout;
    Layout flat = layout;
    Tensor<Index> offsets = indices_.front();

    // Several dimensions become one that runs over their memory, so nothing need be copied.
    if (indices_.size() > 1) {
      Layout picked;
      for (int d = first_; d < first_ + dims_.dim(); ++d) {
        const Tensor<Index> term = indices_[picked.shape.size()] * layout.strides[d];
        offsets = d == first_ ? term : offsets + term;
        picked.shape.push_back(layout.shape[d]);
        picked.strides.push_back(layout.strides[d]);
      }
      flat = {with_picked(layout.shape, {picked.span()}), with_picked(layout.strides, {1}),
              layout.offset};
    }
    return {alias(*handle_of(whole), flat), first_,
            slice_index(op_, offsets.flatten(), flat.shape, first_)};
  }

  /// The same selection, holding on to no memory of the tensor's, for a gradient's rule.
  Selection without_view() const {
    Selection copy = *this;
    copy.view_ = AnyTensor{allocate(op_, view_.shape(), view_.dtype(), DeviceType::meta)};
    return copy;
  }

 private:
  /// Returns how many dimensions of the view the item leaves behind it.
  int apply_item(const IndexItem& item, int dim) {
    switch (item.kind) {
      case IndexItem::Kind::integer: view_ = view_.select(dim, *item.slice.start); return 0;
      case IndexItem::Kind::new_axis: view_ = view_.unsqueeze(dim); return 1;
      case IndexItem::Kind::slice:
        view_ = view_.slice(dim, item.slice.start.value_or(0), item.slice.stop, item.slice.step);
        return 1;
      default: break;
    }

    // As in PyTorch, indices on the CPU may index a tensor on any device.
    const AnyTensor& given = item.tensor;
    if (!given.device().is_cpu()) check_same_device(op_, view_.device(), given.device());
    if (item.is_mask()) return apply_mask(given.as<bool>(), dim);

    const Tensor<Index> index =
        given.dtype() == DType::int32 ? given.as<std::int32_t>().to<Index>() : given.as<Index>();
    pick(dim, apply<Index>(op_, WrapIndex{view_.size(dim), {}}, index));
    return 1;
  }

  int apply_mask(Tensor<bool> mask, int dim) {
    if (mask.dim() == 0) {
      mask = mask.unsqueeze(0);
      view_ = view_.unsqueeze(dim);
    }
    for (int d = 0; d < mask.dim(); ++d) {
      if (mask.size(d) == view_.size(dim + d)) continue;
      fail<ShapeError>("{}: a mask of shape {} does not match shape {} from dimension {}", op_,
                       mask.shape(), view_.shape(), dim);
    }

    const int last = dim + mask.dim() - 1;
    if (handle_of(view_)->layout.reshaped(flattened(view_.shape(), dim, last))) {
      view_ = view_.flatten(dim, last);
      mask = mask.flatten();
    }
    int next = dim;
    for (const Tensor<Index>& coordinates :
         coordinates_of<Index>(true_positions(mask), mask.shape()))
      pick(next++, coordinates);
    return mask.dim();
  }

  void pick(int dim, const Tensor<Index>& index) {
    const std::optional<Shape> both = broadcast(picked_, index.shape());
    if (!both)
      fail<ShapeError>("{}: index tensors of shapes {} and {} do not broadcast", op_, picked_,
                       index.shape());

    picked_ = *both;
    dims_.push_back(dim);
    indices_.push_back(index.to(view_.device()));
  }

  /// As in NumPy, picked dimensions that are not next to each other move to the front.
  void gather_picked_dims() {
    first_ = static_cast<int>(dims_[0]);
    if (dims_[-1] - dims_[0] + 1 == dims_.dim()) return;

    Shape order = dims_;
    for (int d = 0; d < view_.dim(); ++d) {
      if (std::find(dims_.begin(), dims_.end(), d) == dims_.end()) order.push_back(d);
    }
    view_ = view_.permute(order);
    first_ = 0;
  }

  /// `values`, with `replacement` in place of the entries for the picked dimensions.
  Shape with_picked(Shape values, const Shape& replacement) const {
    for (int i = 0; i < dims_.dim(); ++i) values = values.without(first_);
    for (int i = 0; i < replacement.dim(); ++i) values = values.with(first_ + i, replacement[i]);
    return values;
  }

  const char* op_;
  AnyTensor view_;
  std::vector<Tensor<Index>> indices_;  ///< In range, and never the caller's own tensors.
  Shape dims_;                          ///< The dimension that each was given for.
  Shape picked_;                        ///< What they broadcast to.
  int first_ = 0;                       ///< Where the picked dimensions start in the view.
};

}  // namespace devsel::detail
