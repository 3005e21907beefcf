#pragma once

// Python's square brackets. A negative index counts from the end, and one that is out of range is a
// ShapeError. A mask waits for the device, to learn how many elements it selects.

#include <cstdint>
#include <vector>

#include <devsel/ops/subscript/items.hpp>
#include <devsel/ops/subscript/nonzero.hpp>
#include <devsel/tensor/scalar.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {

/// `x[items]`. It is a view unless an item is a tensor.
template <Storable T>
Tensor<T> index(const Tensor<T>& x, const std::vector<IndexItem>& items);

/// `x[items] = values`, where the values broadcast. With `accumulate` they are added instead.
/// Otherwise an element that is named several times keeps the last value, or on a GPU any of them.
template <class T, class U = T>
  requires detail::SameType<T, U> && Storable<T>
Tensor<T> index_put_(const Tensor<T>& x, const std::vector<IndexItem>& items,
                     const Tensor<U>& values, bool accumulate = false);

template <Storable T, detail::Arithmetic Value>
Tensor<T> index_put_(const Tensor<T>& x, const std::vector<IndexItem>& items, Value value,
                     bool accumulate = false) {
  const auto one = detail::allocate<T>("index_put_", {}, x.device());
  return index_put_(x, items, one.fill_(detail::scalar_as<T>("index_put_", value)), accumulate);
}

/// The same on a copy of `x`.
template <Storable T, class Values>
Tensor<T> index_put(const Tensor<T>& x, const std::vector<IndexItem>& items, const Values& values,
                    bool accumulate = false) {
  return index_put_(x.clone(), items, values, accumulate);
}

template <class T, class Index>
Tensor<T> detail::subscript(const Tensor<T>& x, const Tensor<Index>& index) {
  return devsel::index(x, {index});
}

/// The elements where the mask holds, as a vector. The two broadcast.
template <Storable T, detail::MaskType Mask>
Tensor<T> masked_select(const Tensor<T>& x, const Tensor<Mask>& mask) {
  const Shape shape = detail::broadcast_shape("masked_select", x.shape(), mask.shape());
  return x.expand(shape)[mask.expand(shape)];
}

/// A copy of `x`, with the elements of `source`, in order, where the mask holds.
template <Storable T, detail::MaskType Mask>
Tensor<T> masked_scatter(const Tensor<T>& x, const Tensor<Mask>& mask, const Tensor<T>& source) {
  const Shape shape = detail::broadcast_shape("masked_scatter", x.shape(), mask.shape());
  const Tensor<std::int64_t> places = detail::true_positions(mask.expand(shape));
  if (source.numel() < places.numel()) {
    detail::fail<ShapeError>("masked_scatter: the mask selects {} elements, but the source has {}",
                             places.numel(), source.numel());
  }

  Tensor<T> out = x.expand(shape).clone();
  index_put_(out.flatten(), {places}, source.flatten().narrow(0, 0, places.numel()));
  return out;
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/subscript/subscript-inl.hpp>
#endif
