#pragma once

#include <cstdint>

#include <devsel/device.hpp>

// BERT (Devlin et al., 2018), with the member names of Hugging Face's BertModel.

namespace example::bert {

namespace ds = devsel;
namespace nn = devsel::nn;
using Tensor = ds::Tensor<float>;
using Ids = ds::Tensor<std::int64_t>;
using Mask = ds::Tensor<bool>;

struct Config {
  std::int64_t vocab_size;
  std::int64_t hidden_size;
  std::int64_t num_hidden_layers;
  std::int64_t num_attention_heads;
  std::int64_t intermediate_size;
  std::int64_t max_position_embeddings = 512;
  std::int64_t type_vocab_size = 2;
  double layer_norm_eps = 1e-12;
  double dropout_prob = 0.1;
};

inline constexpr Config mini_lm_l6{.vocab_size = 30522,
                                   .hidden_size = 384,
                                   .num_hidden_layers = 6,
                                   .num_attention_heads = 12,
                                   .intermediate_size = 1536};

struct Embeddings : nn::Module<Embeddings> {
  nn::Embedding<float> word_embeddings;
  nn::Embedding<float> position_embeddings;
  nn::Embedding<float> token_type_embeddings;
  nn::LayerNorm<float> norm;
  nn::Dropout dropout;
  Ids position_ids;

  explicit Embeddings(const Config& config)
      : word_embeddings{config.vocab_size, config.hidden_size, {.padding_idx = 0}},
        position_embeddings{config.max_position_embeddings, config.hidden_size},
        token_type_embeddings{config.type_vocab_size, config.hidden_size},
        norm{config.hidden_size, {.eps = config.layer_norm_eps}},
        dropout{config.dropout_prob},
        position_ids{ds::arange(config.max_position_embeddings).unsqueeze(0)} {}

  Tensor forward(const Ids& input_ids, const Ids& token_type_ids) const {
    const Tensor words = word_embeddings(input_ids) + token_type_embeddings(token_type_ids);
    const Tensor positions = position_embeddings(position_ids.narrow(1, 0, input_ids.size(1)));
    return dropout(norm(words + positions));
  }

  void members(nn::Members& m) override {
    m.buffer("position_ids", position_ids);
    m.child("word_embeddings", word_embeddings);
    m.child("position_embeddings", position_embeddings);
    m.child("token_type_embeddings", token_type_embeddings);
    m.child("LayerNorm", norm);
    m.child("dropout", dropout);
  }
};

struct SelfAttention : nn::Module<SelfAttention> {
  nn::Linear<float> query;
  nn::Linear<float> key;
  nn::Linear<float> value;
  std::int64_t heads;
  double dropout_prob;

  explicit SelfAttention(const Config& config)
      : query{config.hidden_size, config.hidden_size},
        key{config.hidden_size, config.hidden_size},
        value{config.hidden_size, config.hidden_size},
        heads{config.num_attention_heads},
        dropout_prob{config.dropout_prob} {}

  Tensor forward(const Tensor& x, const Mask& mask) const {
    const auto split_heads = [&](const Tensor& all) {
      return all.view({x.size(0), x.size(1), heads, x.size(2) / heads}).transpose(1, 2);
    };
    const Tensor context = ds::scaled_dot_product_attention(
        split_heads(query(x)), split_heads(key(x)), split_heads(value(x)),
        {.attn_mask = mask, .dropout_p = is_training() ? dropout_prob : 0});
    return context.transpose(1, 2).reshape(x.shape());
  }

  void members(nn::Members& m) override {
    m.child("query", query);
    m.child("key", key);
    m.child("value", value);
  }
};

/// Ends each half of a layer: projects to the hidden size, adds the half's input, and normalises.
struct Output : nn::Module<Output> {
  nn::Linear<float> dense;
  nn::LayerNorm<float> norm;
  nn::Dropout dropout;

  Output(const Config& config, std::int64_t in_features)
      : dense{in_features, config.hidden_size},
        norm{config.hidden_size, {.eps = config.layer_norm_eps}},
        dropout{config.dropout_prob} {}

  Tensor forward(const Tensor& x, const Tensor& residual) const {
    return norm(dropout(dense(x)) + residual);
  }

  void members(nn::Members& m) override {
    m.child("dense", dense);
    m.child("LayerNorm", norm);
    m.child("dropout", dropout);
  }
};

struct Layer : nn::Module<Layer> {
  SelfAttention attention;
  Output attention_output;
  nn::Linear<float> intermediate;
  Output output;

  explicit Layer(const Config& config)
      : attention{config},
        attention_output{config, config.hidden_size},
        intermediate{config.hidden_size, config.intermediate_size},
        output{config, config.intermediate_size} {}

  Tensor forward(const Tensor& x, const Mask& mask) const {
    const Tensor attended = attention_output(attention(x, mask), x);
    return output(ds::gelu(intermediate(attended)), attended);
  }

  // A dotted name avoids defining a module whose only purpose is to hold others.
  void members(nn::Members& m) override {
    m.child("attention.self", attention);
    m.child("attention.output", attention_output);
    m.child("intermediate.dense", intermediate);
    m.child("output", output);
  }
};

struct Bert : nn::Module<Bert> {
  Embeddings embeddings;
  nn::ModuleList<Layer> layers;
  nn::Linear<float> pooler;

  struct Result {
    Tensor last_hidden_state;  ///< [N, L, hidden_size]
    Tensor pooler_output;      ///< [N, hidden_size]
  };

  explicit Bert(const Config& config)
      : embeddings{config}, pooler{config.hidden_size, config.hidden_size} {
    for (std::int64_t i = 0; i < config.num_hidden_layers; ++i) layers.emplace(config);
  }

  /// Each argument is [N, L]. The mask is false for padding.
  Result forward(const Ids& input_ids, const Mask& attention_mask,
                 const Ids& token_type_ids) const {
    const Mask visible_keys = attention_mask.unsqueeze(1).unsqueeze(1);
    Tensor x = embeddings(input_ids, token_type_ids);
    for (const Layer& layer : layers) x = layer(x, visible_keys);
    return {x, ds::tanh(pooler(x.select(1, 0)))};
  }

  void members(nn::Members& m) override {
    m.child("embeddings", embeddings);
    m.child("encoder.layer", layers);
    m.child("pooler.dense", pooler);
  }
};

/// What sentence-transformers adds: the mean of each sentence's tokens, scaled to length 1.
inline Tensor sentence_embedding(const Tensor& tokens, const Mask& attention_mask) {
  const Tensor total = ds::sum(ds::where(attention_mask.unsqueeze(-1), tokens, 0), 1);
  const Tensor length = ds::sqrt(ds::sum(total * total, -1, true));
  return total / ds::clamp(length, 1e-12F);
}

}  // namespace example::bert
