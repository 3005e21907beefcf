#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <devsel/ops/extremes.hpp>
#include <devsel/ops/gather_scatter.hpp>

// Ops that count the values in a tensor of indices.

namespace devsel {
namespace detail {

/// The sum of the weights of each value. It waits for the device, to learn the result's size.
template <class Index, class T>
Tensor<T> bin_totals(const Tensor<Index>& x, const Tensor<T>& weights, std::int64_t minlength) {
  if (x.dim() != 1) fail<ShapeError>("bincount: shape {} is not one-dimensional", x.shape());
  if (minlength < 0) fail<ShapeError>("bincount: minlength is {}, which is negative", minlength);

  const auto values = x.template to<std::int64_t>();
  std::int64_t bins = minlength;
  if (values.numel() > 0) {
    const std::int64_t least = devsel::min(values).item();
    const std::int64_t greatest = devsel::max(values).item();
    if (least < 0 || greatest == INT64_MAX) {
      fail<ShapeError>("bincount: there can be no bin for {}", least < 0 ? least : greatest);
    }
    bins = std::max(bins, greatest + 1);
  }
  return scattered("bincount", {bins}, 0, values, weights);
}

}  // namespace detail

/// Adds a last dimension that holds 1 at each index and 0 elsewhere. By default it just fits the
/// greatest index, which means a wait for the device.
template <detail::IndexType Index>
Tensor<Index> one_hot(const Tensor<Index>& index, std::int64_t num_classes = -1) {
  if (num_classes == -1) {
    if (index.numel() == 0) throw ShapeError("one_hot: an empty index needs num_classes");
    num_classes = detail::Add{}(max(index).item(), std::int64_t{1});
  }
  return detail::scattered("one_hot", index.shape().with(index.dim(), num_classes), index.dim(),
                           index.unsqueeze(-1), ones<Index>({}, index.device()));
}

/// How often each of 0, 1, 2... occurs in `x`. It waits for the device.
template <std::integral Index>
Tensor<std::int64_t> bincount(const Tensor<Index>& x, std::int64_t minlength = 0) {
  return detail::bin_totals(x, ones<std::int64_t>({}, x.device()), minlength);
}

/// The total weight of each of 0, 1, 2..., summed in double. As in PyTorch, it has no gradient.
template <std::integral Index, std::floating_point T>
Tensor<T> bincount(const Tensor<Index>& x, const Tensor<T>& weights, std::int64_t minlength = 0) {
  detail::check_same_device("bincount", x.device(), weights.device());
  if (weights.shape() != x.shape()) {
    detail::fail<ShapeError>("bincount: the weights have shape {}, but the input has shape {}",
                             weights.shape(), x.shape());
  }
  return detail::bin_totals(x, weights.template to<double>(), minlength).template to<T>();
}

}  // namespace devsel
