#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/ops/factories/factories.hpp>

// Ops that count the values in a tensor of indices.

namespace devsel {
namespace detail {

/// The sum of the weights for each value in `x`. It synchronises with the device to learn the
/// result's size.
template <class T>
Tensor<T> bin_totals(const Tensor<std::int64_t>& x, const Tensor<T>& weights,
                     std::int64_t minlength);

}  // namespace detail

/// Adds a last dimension that holds 1 at each index and 0 elsewhere. By default `num_classes` is
/// the greatest index plus one, and finding that synchronises with the device.
template <detail::IndexType Index>
Tensor<Index> one_hot(const Tensor<Index>& index, std::int64_t num_classes = -1);

/// How often each of 0, 1, 2... occurs in `x`. It synchronises with the device.
template <std::integral Index>
Tensor<std::int64_t> bincount(const Tensor<Index>& x, std::int64_t minlength = 0) {
  return detail::bin_totals(x.template to<std::int64_t>(), ones<std::int64_t>({}, x.device()),
                            minlength);
}

/// The total weight of each of 0, 1, 2..., summed in double. As in PyTorch, it has no gradient.
template <std::integral Index, FloatingPoint T>
Tensor<T> bincount(const Tensor<Index>& x, const Tensor<T>& weights, std::int64_t minlength = 0) {
  detail::check_same_device("bincount", x.device(), weights.device());
  if (weights.shape() != x.shape()) {
    detail::fail<ShapeError>("bincount: the weights have shape {}, but the input has shape {}",
                             weights.shape(), x.shape());
  }
  return detail::bin_totals(x.template to<std::int64_t>(), weights.template to<double>(), minlength)
      .template to<T>();
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/counting/counting-inl.hpp>
#endif
