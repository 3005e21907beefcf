#pragma once

// Layers with float inputs and outputs, whose weights are narrow and frozen. They start as the
// float layers do, and load_state_dict converts float weights.

#include <cstdint>
#include <string>
#include <string_view>

#include <devsel/nn/layers/embedding.hpp>
#include <devsel/nn/layers/linear.hpp>
#include <devsel/ops/narrow/narrow.hpp>

namespace devsel {
namespace detail {

template <NarrowType W>
NarrowWeights<W> as_narrow(const char* op, const Tensor<float>& weights) {
  if constexpr (HalfPrecision<W>) {
    return narrowed_weights<W>(op, weights, weights.shape());
  } else {
    return W{weights};
  }
}

template <NarrowType W>
void list_narrow(nn::Members& members, const NarrowWeights<W>& weights) {
  const auto convert = [](const char* op, const AnyTensor& given, const Shape& shape) -> AnyTensor {
    return narrowed_weights<StoredAs<W>>(op, given, shape);
  };
  members.buffer("weight", stored(weights));
  members.converted("weight", {convert, weights.shape()});
}

template <NarrowType W>
std::string_view narrow_name() {
  return HalfPrecision<W> ? to_string(dtype_of<StoredAs<W>>) : "int8 blocks";
}

}  // namespace detail

namespace nn {

template <NarrowType W>
struct Linear<float, W> : Module<Linear<float, W>> {
  detail::NarrowWeights<W> weight;  ///< [out_features, in_features]
  Tensor<float> bias;               ///< [out_features], or undefined.

  Linear(detail::Integer in_features, detail::Integer out_features, LinearOptions options)
      : Linear{in_features, out_features, options.bias} {}

  Linear(detail::Integer in_features, detail::Integer out_features, bool has_bias = true)
      : Linear{Linear<float>{in_features, out_features, has_bias}} {}

  /// Narrows the weights of a float layer, and shares its bias.
  explicit Linear(const Linear<float>& wide)
      : weight{detail::as_narrow<W>("Linear", wide.weight)}, bias{wide.bias} {}

  Tensor<float> forward(const Tensor<float>& x) const { return linear(x, weight, bias); }

  void members(Members& members) override {
    detail::list_narrow<W>(members, weight);
    members.parameter("bias", bias);
  }

  std::string extra_repr() const override {
    return fmt::format("in_features={}, out_features={}, bias={}, weight={}", weight.size(1),
                       weight.size(0), detail::python_bool(bias.defined()),
                       detail::narrow_name<W>());
  }
};

template <NarrowType W>
struct Embedding<float, W> : Module<Embedding<float, W>> {
  detail::NarrowWeights<W> weight;  ///< [num_embeddings, embedding_dim]

  Embedding(detail::Integer num_embeddings, detail::Integer embedding_dim,
            EmbeddingOptions options = {})
      : Embedding{Embedding<float>{num_embeddings, embedding_dim, options}} {}

  explicit Embedding(const Embedding<float>& wide)
      : weight{detail::as_narrow<W>("Embedding", wide.weight)} {}

  Tensor<float> forward(const Tensor<std::int64_t>& index) const {
    return detail::narrow_embedding(index, detail::stored(weight), weight.size(-1));
  }

  void members(Members& members) override { detail::list_narrow<W>(members, weight); }

  std::string extra_repr() const override {
    return fmt::format("{}, {}, weight={}", weight.size(0), weight.size(1),
                       detail::narrow_name<W>());
  }
};

}  // namespace nn
}  // namespace devsel
