#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>

#include <devsel/nn/module/module.hpp>
#include <devsel/ops/embedding_bag/embedding_bag.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/random/random.hpp>

namespace devsel::nn {

struct EmbeddingOptions {
  std::optional<std::int64_t> padding_idx = std::nullopt;  ///< This row is zeroed and not trained.
};

/// A table of vectors, looked up by index. Its initial values are standard normal.
template <FloatingPoint T = float, class W = T>
struct Embedding : Module<Embedding<T, W>> {
  static_assert(std::same_as<T, W>,
                "devsel: narrow weights are Half, BFloat16 or Int8Blocks, under float");

  Tensor<T> weight;  ///< [num_embeddings, embedding_dim]
  std::optional<std::int64_t> padding_idx;

  Embedding(detail::Integer num_embeddings, detail::Integer embedding_dim,
            EmbeddingOptions options = {}) {
    const Shape shape{num_embeddings, embedding_dim};
    detail::check_shape("Embedding", shape, dtype_of<T>);
    padding_idx = detail::padding_row("Embedding", options.padding_idx, num_embeddings);

    weight = randn<T>(shape);
    if (padding_idx) weight[*padding_idx].zero_();
    weight.requires_grad_();
  }

  Tensor<T> forward(const Tensor<std::int64_t>& index) const {
    return embedding(index, weight, padding_idx);
  }

  void members(Members& members) override { members.parameter("weight", weight); }

  std::string extra_repr() const override {
    const std::string padding = padding_idx ? fmt::format(", padding_idx={}", *padding_idx) : "";
    return fmt::format("{}, {}{}", weight.size(0), weight.size(1), padding);
  }
};

struct EmbeddingBagLayerOptions {
  BagMode mode = BagMode::mean;
};

/// An Embedding that reduces each bag of rows to one: see embedding_bag.
template <FloatingPoint T = float>
struct EmbeddingBag : Module<EmbeddingBag<T>> {
  Tensor<T> weight;  ///< [num_embeddings, embedding_dim]
  BagMode mode;

  EmbeddingBag(detail::Integer num_embeddings, detail::Integer embedding_dim,
               EmbeddingBagLayerOptions options = {})
      : weight{randn<T>({num_embeddings, embedding_dim}).requires_grad_()}, mode{options.mode} {}

  Tensor<T> forward(const Tensor<std::int64_t>& index, const Tensor<std::int64_t>& offsets = {},
                    const Tensor<T>& per_sample_weights = {}) const {
    return embedding_bag(index, weight, offsets, {mode, per_sample_weights});
  }

  void members(Members& members) override { members.parameter("weight", weight); }

  std::string extra_repr() const override {
    constexpr const char* names[] = {"sum", "mean", "max"};
    return fmt::format("{}, {}, mode='{}'", weight.size(0), weight.size(1),
                       names[static_cast<int>(mode)]);
  }
};

}  // namespace devsel::nn
