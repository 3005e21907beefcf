#pragma once

// The layers' masks are MultiheadAttention's.

#include <cstdint>

#include <devsel/nn/layers/dropout.hpp>
#include <devsel/nn/layers/layer_norm.hpp>
#include <devsel/nn/layers/linear.hpp>
#include <devsel/nn/layers/multihead_attention.hpp>
#include <devsel/ops/math/unary.hpp>

namespace devsel {
namespace nn {

enum class TransformerActivation : std::uint8_t { relu, gelu };

struct TransformerLayerOptions {
  std::int64_t dim_feedforward = 2048;
  double dropout = 0.1;
  TransformerActivation activation = TransformerActivation::relu;
  double layer_norm_eps = 1e-5;
  bool batch_first = false;
  bool norm_first = false;
  bool bias = true;
};

struct EncoderLayerMasks {
  AnyTensor src_mask = {};
  AnyTensor src_key_padding_mask = {};
  bool is_causal = false;
};

struct DecoderMasks {
  AnyTensor tgt_mask = {};
  AnyTensor memory_mask = {};
  AnyTensor tgt_key_padding_mask = {};
  AnyTensor memory_key_padding_mask = {};
  bool tgt_is_causal = false;
  bool memory_is_causal = false;
};

}  // namespace nn

namespace detail {

/// What an encoder's layer and a decoder's share.
template <class Derived, class T>
struct TransformerLayer : nn::Module<Derived> {  // NOLINT(bugprone-crtp-constructor-accessibility)
  std::int64_t d_model;
  std::int64_t nhead;
  nn::TransformerLayerOptions options;

  nn::MultiheadAttention<T> self_attn = new_attention();
  nn::Linear<T> linear1{d_model, options.dim_feedforward, options.bias};
  nn::Dropout dropout{options.dropout};
  nn::Linear<T> linear2{options.dim_feedforward, d_model, options.bias};
  nn::LayerNorm<T> norm1 = new_norm();
  nn::LayerNorm<T> norm2 = new_norm();
  nn::Dropout dropout1{options.dropout};
  nn::Dropout dropout2{options.dropout};

  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility)
  TransformerLayer(Integer features, Integer heads,
                   const nn::TransformerLayerOptions& settings = {})
      : d_model{features}, nhead{heads}, options{settings} {}

 protected:
  nn::MultiheadAttention<T> new_attention() const {
    return {d_model,
            nhead,
            {.dropout = options.dropout, .bias = options.bias, .batch_first = options.batch_first}};
  }

  nn::LayerNorm<T> new_norm() const {
    return nn::LayerNorm<T>{d_model, {.eps = options.layer_norm_eps, .bias = options.bias}};
  }

  template <class Block>
  Tensor<T> residual(const Tensor<T>& x, const nn::LayerNorm<T>& norm, const nn::Dropout& drop,
                     const Block& block) const {
    return options.norm_first ? x + drop(block(norm(x))) : norm(x + drop(block(x)));
  }

  /// With an undefined `memory`, a block of self-attention.
  static auto attending(const nn::MultiheadAttention<T>& attention, const Tensor<T>& memory,
                        const AnyTensor& mask, const AnyTensor& padding, bool is_causal) {
    return [=, &attention](const Tensor<T>& x) {
      const Tensor<T>& keys = memory.defined() ? memory : x;
      return attention(x, keys, keys,
                       {.key_padding_mask = padding,
                        .need_weights = false,
                        .attn_mask = mask,
                        .is_causal = is_causal})
          .output;
    };
  }

  auto feeding_forward() const {
    return [this](const Tensor<T>& x) {
      const Tensor<T> wide = linear1(x);
      return linear2(
          dropout(options.activation == nn::TransformerActivation::gelu ? gelu(wide) : relu(wide)));
    };
  }

  void list_feedforward(nn::Members& members) {
    members.child("linear1", linear1);
    members.child("dropout", dropout);
    members.child("linear2", linear2);
    members.child("norm1", norm1);
    members.child("norm2", norm2);
  }
};

}  // namespace detail

namespace nn {

template <FloatingPoint T = float>
struct TransformerEncoderLayer : detail::TransformerLayer<TransformerEncoderLayer<T>, T> {
  using detail::TransformerLayer<TransformerEncoderLayer, T>::TransformerLayer;

  /// Spelt out so that it takes masks in braces.
  Tensor<T> operator()(const Tensor<T>& src, const EncoderLayerMasks& masks = {}) const {
    return Module<TransformerEncoderLayer>::operator()(src, masks);
  }

  template <class Mask>
  Tensor<T> operator()(const Tensor<T>& src, const Tensor<Mask>& src_mask) const {
    return (*this)(src, {.src_mask = src_mask});
  }

  Tensor<T> forward(const Tensor<T>& src, const EncoderLayerMasks& masks = {}) const {
    const auto attend = this->attending(this->self_attn, {}, masks.src_mask,
                                        masks.src_key_padding_mask, masks.is_causal);
    const Tensor<T> x = this->residual(src, this->norm1, this->dropout1, attend);
    return this->residual(x, this->norm2, this->dropout2, this->feeding_forward());
  }

  void members(Members& members) override {
    members.child("self_attn", this->self_attn);
    this->list_feedforward(members);
    members.child("dropout1", this->dropout1);
    members.child("dropout2", this->dropout2);
  }
};

template <FloatingPoint T = float>
struct TransformerDecoderLayer : detail::TransformerLayer<TransformerDecoderLayer<T>, T> {
  MultiheadAttention<T> multihead_attn = this->new_attention();
  LayerNorm<T> norm3 = this->new_norm();
  Dropout dropout3{this->options.dropout};

  using detail::TransformerLayer<TransformerDecoderLayer, T>::TransformerLayer;

  /// Spelt out so that it takes masks in braces.
  Tensor<T> operator()(const Tensor<T>& tgt, const Tensor<T>& memory,
                       const DecoderMasks& masks = {}) const {
    return Module<TransformerDecoderLayer>::operator()(tgt, memory, masks);
  }

  Tensor<T> forward(const Tensor<T>& tgt, const Tensor<T>& memory,
                    const DecoderMasks& masks = {}) const {
    if (!memory.defined()) throw Error("TransformerDecoderLayer: the memory is undefined");

    const auto attend = this->attending(this->self_attn, {}, masks.tgt_mask,
                                        masks.tgt_key_padding_mask, masks.tgt_is_causal);
    const auto recall = this->attending(multihead_attn, memory, masks.memory_mask,
                                        masks.memory_key_padding_mask, masks.memory_is_causal);
    Tensor<T> x = this->residual(tgt, this->norm1, this->dropout1, attend);
    x = this->residual(x, this->norm2, this->dropout2, recall);
    return this->residual(x, norm3, dropout3, this->feeding_forward());
  }

  void members(Members& members) override {
    members.child("self_attn", this->self_attn);
    members.child("multihead_attn", multihead_attn);
    this->list_feedforward(members);
    members.child("norm3", norm3);
    members.child("dropout1", this->dropout1);
    members.child("dropout2", this->dropout2);
    members.child("dropout3", dropout3);
  }
};

}  // namespace nn
}  // namespace devsel
