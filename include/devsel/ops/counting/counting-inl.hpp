#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/counting/counting.hpp>
#include <devsel/ops/indexing/gather_scatter.hpp>
#include <devsel/ops/reduction/extremes.hpp>

namespace devsel {
namespace detail {

template <class T>
Tensor<T> bin_totals(const Tensor<std::int64_t>& x, const Tensor<T>& weights,
                     std::int64_t minlength) {
  if (x.dim() != 1) fail<ShapeError>("bincount: shape {} is not one-dimensional", x.shape());
  if (minlength < 0) fail<ShapeError>("bincount: minlength is {}, which is negative", minlength);

  std::int64_t bins = minlength;
  if (x.numel() > 0) {
    const std::int64_t least = devsel::min(x).item();
    const std::int64_t greatest = devsel::max(x).item();
    if (least < 0 || greatest == INT64_MAX) {
      fail<ShapeError>("bincount: there can be no bin for {}", least < 0 ? least : greatest);
    }
    bins = std::max(bins, greatest + 1);
  }
  return scattered("bincount", {bins}, 0, x, weights);
}

}  // namespace detail

template <detail::IndexType Index>
Tensor<Index> one_hot(const Tensor<Index>& index, std::int64_t num_classes) {
  if (num_classes == -1) {
    if (index.numel() == 0) throw ShapeError("one_hot: an empty index needs num_classes");
    num_classes = detail::Add{}(max(index).item(), std::int64_t{1});
  }
  return detail::scattered("one_hot", index.shape().with(index.dim(), num_classes), index.dim(),
                           index.unsqueeze(-1), ones<Index>({}, index.device()));
}

namespace detail {

DEVSEL_INSTANTIATE(bin_totals<std::int64_t>);
DEVSEL_INSTANTIATE(bin_totals<double>);

}  // namespace detail

DEVSEL_INSTANTIATE(one_hot<std::int64_t>);

}  // namespace devsel
