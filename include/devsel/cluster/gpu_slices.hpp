#pragma once

// Ways to work on some of the rows of a tensor on a GPU.

#include <algorithm>
#include <cstdint>

#include <devsel/cluster/points.hpp>
#include <devsel/ops/sort/sort.hpp>

namespace devsel::detail::cluster {

/// Calls `body(of)` for each slice of `size` rows. `of(tensor)` returns that slice of any tensor
/// with so many rows. A slice of a temporary with `columns` columns has at most `budget` elements.
template <class Body>
void for_each_slice(std::int64_t size, std::int64_t columns, std::int64_t budget,
                    const Body& body) {
  const std::int64_t rows = std::max<std::int64_t>(budget / columns, 1);
  for (std::int64_t first = 0; first < size; first += rows) {
    body([=](const auto& tensor) { return tensor.slice(0, first, first + rows); });
  }
}

/// The positions at which a mask holds. It waits for the device, to learn how many there are.
inline Labels positions_of(const Tensor<bool>& mask) {
  const std::int64_t count = sum(mask).item();
  return count == 0 ? empty<std::int64_t>({0}, mask.device()) : topk(mask, count).indices;
}

}  // namespace devsel::detail::cluster
