#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/indexing/gather_scatter.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/scan/scan.hpp>
#include <devsel/ops/subscript/nonzero.hpp>

namespace devsel::detail {

template <std::same_as<bool> T>
Tensor<std::int64_t> true_positions(const Tensor<T>& mask) {
  check_has_values("nonzero", mask.device());
  if (mask.numel() == 0) return allocate<std::int64_t>("nonzero", {0}, mask.device());

  // Each true element writes its position to its rank, from 1, and each false one to a spare place.
  const Tensor<T> flags = mask.flatten();
  const Tensor<std::int64_t> ranks = cumsum(flags, 0);
  const auto places = allocate<std::int64_t>("nonzero", {ranks[-1].item() + 1}, mask.device());
  scatter_into("nonzero", *handle_of(places), 0, *handle_of(where(flags, ranks, 0)),
               *handle_of(arange(flags.numel(), mask.device())));
  return places.slice(0, 1);
}

template <std::same_as<std::int64_t> T>
std::vector<Tensor<T>> coordinates_of(Tensor<T> positions, const Shape& shape) {
  std::vector<Tensor<T>> coordinates(shape.size(), positions);
  for (std::size_t d = shape.size() - 1; d > 0 && positions.numel() > 0; --d) {
    coordinates[0] = floor_divide(positions, shape[d]);
    coordinates[d] = positions - (coordinates[0] * shape[d]);
    positions = coordinates[0];
  }
  return coordinates;
}

template <std::same_as<bool> T>
Tensor<std::int64_t> true_coordinates(const Tensor<T>& mask) {
  const Tensor<std::int64_t> positions = true_positions(mask);
  if (mask.dim() == 0)
    return allocate<std::int64_t>("nonzero", {positions.numel(), 0}, mask.device());
  return stack(coordinates_of(positions, mask.shape()), 1);
}

DEVSEL_INSTANTIATE(true_positions<bool>);
DEVSEL_INSTANTIATE(coordinates_of<std::int64_t>);
DEVSEL_INSTANTIATE(true_coordinates<bool>);

}  // namespace devsel::detail
