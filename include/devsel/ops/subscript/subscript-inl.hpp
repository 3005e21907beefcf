#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/in_place.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/subscript/selection.hpp>
#include <devsel/ops/subscript/subscript.hpp>
#include <devsel/tensor/gradient.hpp>

namespace devsel {
namespace detail {

/// The picked elements of `whole`, which has the shape of the selection's view. Records no
/// gradient.
template <class Picks>
Handle read_picked(const Picks& selection, const AnyTensor& whole) {
  const auto [places, dim, index] = selection.in(whole);
  Handle out = gathered("index", *places, dim, *handle_of(index));
  out->layout = Layout::contiguous(selection.shape());
  return out;
}

/// Writes or adds `values`, which broadcast, to the picked elements. Records no gradient.
template <class T, class Picks>
void write_picked(const Picks& selection, const Tensor<T>& whole, const Tensor<T>& values,
                  bool accumulate) {
  constexpr const char* op = "index_put_";
  const auto [places, dim, index] = selection.in(whole);
  const Tensor<T> source = values.detach().expand(selection.shape()).reshape(index.shape());

  if (!accumulate) {
    scatter_into(op, *places, dim, *handle_of(index), *handle_of(source));
  } else if constexpr (AtomicAddable<T>) {
    scatter_add_into(op, Tensor<T>{places}, dim, index, source);
  } else {
    const auto wide = whole.detach().template to<Combined<T>>();
    write_picked(selection, wide, values.detach().template to<Combined<T>>(), true);
    whole.copy_(wide.template to<T>());
  }
  places->storage->bump_version();
}

template <FloatingPoint T, class Picks>
void write_picked_with_gradient(const Picks& selection, const Tensor<T>& view,
                                const Tensor<T>& values, bool accumulate) {
  const Tensor<T> updated = view.detach().clone();
  write_picked(selection, updated, values, accumulate);

  const auto for_old_values = [picks = selection.without_view(),
                               accumulate](const Tensor<T>& grad) {
    if (accumulate) return grad;
    Tensor<T> rest = grad.clone();
    write_picked(picks, rest, zeros<T>({}, grad.device()), false);
    return rest;
  };
  const auto for_values = [picks = selection.without_view()](const Tensor<T>& grad) {
    return Tensor<T>{read_picked(picks, grad)};
  };
  record("index_put", updated, wrt(view, for_old_values), wrt(values, for_values));
  view.copy_(updated);
}

/// The selection's type, spelt so that it is not compiled until T is known.
template <class T>
using SelectionFor = Selection<std::conditional_t<Storable<T>, std::int64_t, T>>;

}  // namespace detail

template <Storable T>
Tensor<T> index(const Tensor<T>& x, const std::vector<IndexItem>& items) {
  const detail::SelectionFor<T> selection{"index", x, items};
  Tensor<T> view = selection.view().template as<T>();
  if (!selection.picks()) return view;

  Tensor<T> out{detail::read_picked(selection, view)};
  handle_of(out)->is_indexed_copy = true;
  if constexpr (FloatingPoint<T>) {
    if (!detail::needs_gradient(view)) return out;
    detail::record("index", out,
                   wrt(view, [picks = selection.without_view()](const Tensor<T>& grad) {
                     Tensor<T> total = zeros<T>(picks.view().shape(), grad.device());
                     detail::write_picked(picks, total, grad, true);
                     return total;
                   }));
  }
  return out;
}

template <class T, class U>
  requires detail::SameType<T, U> && Storable<T>
Tensor<T> index_put_(const Tensor<T>& x, const std::vector<IndexItem>& items,
                     const Tensor<U>& values, bool accumulate) {
  constexpr const char* op = "index_put_";

  if (values.dim() > 0 || !values.device().is_cpu())
    detail::check_same_device(op, x.device(), values.device());

  // One value under one mask needs no count of the elements, and so does not wait for the device.
  const bool fills = !accumulate && values.dim() == 0 && items.size() == 1 && items[0].is_mask();
  if (fills && items[0].tensor.shape() == x.shape() && items[0].tensor.device() == x.device()) {
    return x.copy_(where(items[0].tensor.as<bool>(), values, x));
  }

  const detail::SelectionFor<T> selection{op, x, items};
  const Tensor<T> view = selection.view().template as<T>();
  const Shape shape = selection.shape();
  detail::check_writable(op, handle_of(view));

  Tensor<T> source = values.to(x.device());
  while (source.dim() > shape.dim() && source.size(0) == 1) source = source[0];
  if (detail::broadcast(shape, source.shape()) != shape) {
    detail::fail<ShapeError>("{}: values of shape {} do not broadcast to the selected shape {}", op,
                             values.shape(), shape);
  }

  if (!selection.picks()) {
    if (accumulate) source = view + source;
    view.copy_(source);
    return x;
  }

  if (detail::share_memory(*handle_of(view), *handle_of(source))) source = source.clone();
  if constexpr (FloatingPoint<T>) {
    if (detail::needs_gradient(view, source)) {
      detail::write_picked_with_gradient(selection, view, source, accumulate);
      return x;
    }
  }
  detail::write_picked(selection, view, source, accumulate);
  return x;
}

DEVSEL_INSTANTIATE_FOR_ELEMENTS(index);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(index_put_);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/subscript/cuda.cuh>
#endif
