#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <devsel/nn/layers/transformer_layer.hpp>
#include <devsel/nn/module/module_list.hpp>
#include <devsel/ops/shape/diagonal.hpp>

namespace devsel {
namespace detail {

/// Layers that start as copies of one, as in PyTorch, and an optional last normalisation.
template <class Derived, class Layer, class T>
struct TransformerStack : nn::Module<Derived> {  // NOLINT(bugprone-crtp-constructor-accessibility)
  nn::ModuleList<Layer> layers;
  std::optional<nn::LayerNorm<T>> norm;

  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility)
  TransformerStack(const Layer& layer, Integer num_layers,
                   std::optional<nn::LayerNorm<T>> last_norm = std::nullopt)
      : norm{std::move(last_norm)} {
    check_at_least("Transformer", "num_layers", num_layers, 0);

    const DefaultDevice no_memory{DeviceType::meta};
    for (std::int64_t i = 0; i < num_layers; ++i) {
      layers.emplace(layer.d_model, layer.nhead, layer.options)
          .load_state_dict(layer.state_dict().clone(), true, /*assign=*/true);
    }
  }

  void members(nn::Members& members) override {
    members.child("layers", layers);
    if (norm) members.child("norm", *norm);
  }

 protected:
  template <class... Arguments>
  Tensor<T> run(Tensor<T> x, const Arguments&... arguments) const {
    for (const Layer& layer : layers) x = layer(x, arguments...);
    return norm ? (*norm)(x) : x;
  }
};

}  // namespace detail

namespace nn {

struct EncoderMasks {
  AnyTensor mask = {};
  AnyTensor src_key_padding_mask = {};
  bool is_causal = false;
};

template <FloatingPoint T = float>
struct TransformerEncoder
    : detail::TransformerStack<TransformerEncoder<T>, TransformerEncoderLayer<T>, T> {
  using detail::TransformerStack<TransformerEncoder, TransformerEncoderLayer<T>,
                                 T>::TransformerStack;

  /// Spelt out so that it takes masks in braces.
  Tensor<T> operator()(const Tensor<T>& src, const EncoderMasks& masks = {}) const {
    return Module<TransformerEncoder>::operator()(src, masks);
  }

  template <class Mask>
  Tensor<T> operator()(const Tensor<T>& src, const Tensor<Mask>& mask) const {
    return (*this)(src, {.mask = mask});
  }

  Tensor<T> forward(const Tensor<T>& src, const EncoderMasks& masks = {}) const {
    return this->run(src,
                     EncoderLayerMasks{masks.mask, masks.src_key_padding_mask, masks.is_causal});
  }
};

template <FloatingPoint T = float>
struct TransformerDecoder
    : detail::TransformerStack<TransformerDecoder<T>, TransformerDecoderLayer<T>, T> {
  using detail::TransformerStack<TransformerDecoder, TransformerDecoderLayer<T>,
                                 T>::TransformerStack;

  /// Spelt out so that it takes masks in braces.
  Tensor<T> operator()(const Tensor<T>& tgt, const Tensor<T>& memory,
                       const DecoderMasks& masks = {}) const {
    return Module<TransformerDecoder>::operator()(tgt, memory, masks);
  }

  Tensor<T> forward(const Tensor<T>& tgt, const Tensor<T>& memory,
                    const DecoderMasks& masks = {}) const {
    return this->run(tgt, memory, masks);
  }
};

struct TransformerOptions {
  std::int64_t d_model = 512;
  std::int64_t nhead = 8;
  std::int64_t num_encoder_layers = 6;
  std::int64_t num_decoder_layers = 6;
  std::int64_t dim_feedforward = 2048;
  double dropout = 0.1;
  TransformerActivation activation = TransformerActivation::relu;
  double layer_norm_eps = 1e-5;
  bool batch_first = false;
  bool norm_first = false;
  bool bias = true;
};

struct TransformerMasks {
  AnyTensor src_mask = {};
  AnyTensor tgt_mask = {};
  AnyTensor memory_mask = {};
  AnyTensor src_key_padding_mask = {};
  AnyTensor tgt_key_padding_mask = {};
  AnyTensor memory_key_padding_mask = {};
  bool src_is_causal = false;
  bool tgt_is_causal = false;
  bool memory_is_causal = false;
};

template <FloatingPoint T = float>
struct Transformer : Module<Transformer<T>> {
  TransformerEncoder<T> encoder;
  TransformerDecoder<T> decoder;

  explicit Transformer(const TransformerOptions& options = {})
      : encoder{layer_for<TransformerEncoderLayer<T>>(options), options.num_encoder_layers,
                norm_for(options)},
        decoder{layer_for<TransformerDecoderLayer<T>>(options), options.num_decoder_layers,
                norm_for(options)} {
    for (const AnyTensor& parameter : this->parameters()) {
      if (parameter.dim() > 1) init::xavier_uniform_(parameter.as<T>());
    }
  }

  /// -infinity above the diagonal, and 0 elsewhere.
  static Tensor<T> generate_square_subsequent_mask(std::int64_t size,
                                                   Device device = get_default_device()) {
    return triu(full<T>({size, size}, -detail::math::infinity<T>, device), 1);
  }

  /// Spelt out so that it takes masks in braces.
  Tensor<T> operator()(const Tensor<T>& src, const Tensor<T>& tgt,
                       const TransformerMasks& masks = {}) const {
    return Module<Transformer>::operator()(src, tgt, masks);
  }

  Tensor<T> forward(const Tensor<T>& src, const Tensor<T>& tgt,
                    const TransformerMasks& masks = {}) const {
    const Tensor<T> memory =
        encoder(src, {masks.src_mask, masks.src_key_padding_mask, masks.src_is_causal});
    return decoder(tgt, memory,
                   {masks.tgt_mask, masks.memory_mask, masks.tgt_key_padding_mask,
                    masks.memory_key_padding_mask, masks.tgt_is_causal, masks.memory_is_causal});
  }

  void members(Members& members) override {
    members.child("encoder", encoder);
    members.child("decoder", decoder);
  }

 private:
  template <class Layer>
  static Layer layer_for(const TransformerOptions& all) {
    return {all.d_model,
            all.nhead,
            {all.dim_feedforward, all.dropout, all.activation, all.layer_norm_eps, all.batch_first,
             all.norm_first, all.bias}};
  }

  static LayerNorm<T> norm_for(const TransformerOptions& all) {
    return LayerNorm<T>{all.d_model, {.eps = all.layer_norm_eps, .bias = all.bias}};
  }
};

}  // namespace nn
}  // namespace devsel
