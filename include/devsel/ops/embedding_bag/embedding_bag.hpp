#pragma once

#include <cstdint>

#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/require.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/indexing/scatter.hpp>
#include <devsel/ops/sort/search.hpp>

namespace devsel {

enum class BagMode : std::uint8_t { sum, mean, max };

struct EmbeddingBagOptions {
  BagMode mode = BagMode::mean;
  AnyTensor per_sample_weights = {};  ///< One for each index, with BagMode::sum.
};

/// Reduces the rows of `weight` that each bag of indices names. A bag is a row of a matrix of
/// indices, or a run of a vector that starts at one of the `offsets`. An empty bag gives zeros.
template <FloatingPoint T, detail::IndexType Index = std::int64_t>
Tensor<T> embedding_bag(const Tensor<Index>& index, const Tensor<T>& weight,
                        const Tensor<std::int64_t>& offsets = {},
                        const EmbeddingBagOptions& options = {}) {
  if (offsets.defined() ? index.dim() != 1 || offsets.dim() != 1 : index.dim() != 2) {
    detail::fail<ShapeError>(
        "embedding_bag: indices of shape {} must be a matrix, or a vector with a vector of offsets",
        index.shape());
  }

  Tensor<T> rows = embedding(index.flatten(), weight);
  if (const AnyTensor& factors = options.per_sample_weights; factors.defined()) {
    if (options.mode != BagMode::sum || factors.shape() != index.shape()) {
      detail::fail<ShapeError>(
          "embedding_bag: per_sample_weights need BagMode::sum, and the indices' shape {}",
          index.shape());
    }
    rows = rows * factors.as<T>().reshape({index.numel(), 1});
  }

  const Tensor<Index> starts =
      offsets.defined() ? offsets : arange(index.size(0), index.device()) * index.size(1);
  detail::require_all(starts.slice(0, 0, 1) == 0, "embedding_bag: the first offset must be 0");
  detail::require_all(
      (starts.slice(0, 0, -1) <= starts.slice(0, 1)) & (starts.slice(0, 1) <= index.numel()),
      "embedding_bag: the offsets must ascend, and lie within the indices");

  constexpr ScatterReduction reductions[] = {ScatterReduction::sum, ScatterReduction::mean,
                                             ScatterReduction::amax};
  const Tensor<Index> bags =
      searchsorted(starts, arange(index.numel(), index.device()), {.right = true}) - 1;
  return scatter_reduce(zeros<T>({starts.numel(), rows.size(1)}, rows.device()), 0,
                        bags.unsqueeze(1).expand(rows.shape()), rows,
                        reductions[static_cast<int>(options.mode)], {.include_self = false});
}

}  // namespace devsel
