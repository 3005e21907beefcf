#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include <devsel/core/option_checks.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/require.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/scan/scan.hpp>
#include <devsel/ops/sort/search.hpp>

namespace devsel {

template <Storable T>
Tensor<T> repeat(const Tensor<T>& x, const Shape& repeats) {
  return x.repeat(repeats);
}

/// Like repeat, where missing leading entries are 1.
template <Storable T>
Tensor<T> tile(const Tensor<T>& x, Shape repeats) {
  while (repeats.dim() < x.dim()) repeats = repeats.with(0, 1);
  return x.repeat(repeats);
}

/// Each slice along `dim`, `repeats` times in a row. With no `dim`, each element of the flattened
/// tensor.
template <Storable T>
Tensor<T> repeat_interleave(const Tensor<T>& x, std::int64_t repeats,
                            std::optional<detail::Integer> dim = std::nullopt) {
  if (!dim) return repeat_interleave(x.flatten(), repeats, 0);
  detail::check_at_least("repeat_interleave", "repeats", repeats, 0);

  const int d = detail::existing_dim("repeat_interleave", *dim, x.shape());
  return x.unsqueeze(d + 1).expand(x.shape().with(d + 1, repeats)).clone().flatten(d, d + 1);
}

/// The same with a count for each slice. It waits for the device, to learn their sum.
template <Storable T, detail::IndexType Count>
Tensor<T> repeat_interleave(const Tensor<T>& x, const Tensor<Count>& repeats,
                            std::optional<detail::Integer> dim = std::nullopt) {
  if (!dim) return repeat_interleave(x.flatten(), repeats, 0);

  const int d = detail::existing_dim("repeat_interleave", *dim, x.shape());
  if (repeats.dim() > 1 || (repeats.numel() != 1 && repeats.numel() != x.size(d))) {
    detail::fail<ShapeError>(
        "repeat_interleave: repeats of shape {} do not fit dimension {} of shape {}",
        repeats.shape(), d, x.shape());
  }
  detail::require_all(repeats >= 0, "repeat_interleave: repeats must not be negative");

  const Tensor<Count> ends = cumsum(repeats.expand({x.size(d)}), 0);
  const Tensor<Count> positions = arange(ends.numel() == 0 ? 0 : ends[-1].item(), x.device());
  return index_select(x, d, searchsorted(ends, positions, {.right = true}));
}

enum class Indexing : std::uint8_t { ij, xy };

/// Views of the vectors, each expanded along the others' dimensions. `xy` swaps the first two.
template <Storable T>
std::vector<Tensor<T>> meshgrid(const std::vector<Tensor<T>>& vectors,
                                Indexing indexing = Indexing::ij) {
  Shape sizes;
  for (const Tensor<T>& vector : vectors) {
    if (vector.dim() > 1)
      detail::fail<ShapeError>("meshgrid: shape {} is not a vector's", vector.shape());
    sizes.push_back(vector.numel());
  }

  std::vector<Tensor<T>> grids;
  for (const Tensor<T>& vector : vectors) {
    Shape own = sizes;
    std::fill(own.begin(), own.end(), 1);
    own[grids.size()] = vector.numel();
    const Tensor<T> grid = vector.view(own).expand(sizes);
    grids.push_back(indexing == Indexing::xy && sizes.dim() > 1 ? grid.transpose(0, 1) : grid);
  }
  return grids;
}

template <Storable T>
std::vector<Tensor<T>> meshgrid(std::initializer_list<Tensor<T>> vectors,
                                Indexing indexing = Indexing::ij) {
  return meshgrid(std::vector<Tensor<T>>(vectors), indexing);
}

}  // namespace devsel
