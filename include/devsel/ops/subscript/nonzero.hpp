#pragma once

#include <concepts>
#include <cstdint>
#include <vector>

#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail {

/// The positions of the true elements in the flattened mask.
template <std::same_as<bool> T>
Tensor<std::int64_t> true_positions(const Tensor<T>& mask);

/// For each dimension of `shape`, the coordinates of those positions.
template <std::same_as<std::int64_t> T>
std::vector<Tensor<T>> coordinates_of(Tensor<T> positions, const Shape& shape);

template <std::same_as<bool> T>
Tensor<std::int64_t> true_coordinates(const Tensor<T>& mask);

}  // namespace detail

/// A row of indices for each element that is not zero. It waits for the device, to learn how many.
template <Element T>
Tensor<std::int64_t> nonzero(const Tensor<T>& x) {
  return detail::true_coordinates(x.template to<bool>());
}

/// The same as one tensor for each dimension: `torch.where(mask)`.
template <detail::MaskType T>
std::vector<Tensor<std::int64_t>> where(const Tensor<T>& mask) {
  return detail::coordinates_of(detail::true_positions(mask),
                                mask.dim() == 0 ? Shape{1} : mask.shape());
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/subscript/nonzero-inl.hpp>
#endif
