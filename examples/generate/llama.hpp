#pragma once

// Llama (Touvron et al., 2023), with the member names of Hugging Face's LlamaForCausalLM. It takes
// one sequence at a time. W is the type of its matrices.

#include <cstdint>
#include <vector>

#include <devsel/device.hpp>

#include "config.hpp"

namespace example::llama {

namespace ds = devsel;
namespace nn = devsel::nn;

using Tensor = ds::Tensor<float>;
using Ids = ds::Tensor<std::int64_t>;

/// What every layer needs to know about the positions of the new tokens.
struct Positions {
  std::int64_t start;
  Tensor cos;         ///< [tokens, 1, head_dim]
  Tensor signed_sin;  ///< Its first half is negated.
  ds::Tensor<bool> visible;

  Positions(const Config& config, std::int64_t first, std::int64_t count, ds::Device device)
      : start{first} {
    const auto places = ds::arange(first, first + count, device).view({count, 1});
    const Tensor exponents = ds::arange<float>(0, config.head_dim, 2, device) / config.head_dim;
    const Tensor angles =
        (places.to<float>() * (1 / ds::pow(config.rope_theta, exponents))).unsqueeze(1);
    cos = ds::cos(angles).repeat({1, 1, 2});
    signed_sin = ds::cat({-ds::sin(angles), ds::sin(angles)}, -1);
    if (first > 0 && count > 1) visible = ds::arange(first + count, device) <= places;
  }

  Tensor rotate(const Tensor& x) const {
    return ds::addcmul(x * cos, ds::roll(x, x.size(-1) / 2, -1), signed_sin);
  }
};

/// One layer's keys or values so far.
class History {
 public:
  /// Puts `rows`, [tokens, heads, head_dim], at `start`. It gives all up to their end, head by
  /// head.
  Tensor write(const Tensor& rows, std::int64_t start) {
    const std::int64_t end = start + rows.size(0);
    if (!room_.defined() || room_.size(1) < end) {
      const Tensor larger =
          ds::empty({rows.size(1), end + (end / 4) + 32, rows.size(2)}, rows.device());
      if (start > 0) larger.narrow(1, 0, start).copy_(room_.narrow(1, 0, start));
      room_ = larger;
    }
    room_.slice(1, start, end).copy_(rows.transpose(0, 1));
    return room_.narrow(1, 0, end);
  }

 private:
  Tensor room_;
};

struct LayerCache {
  History keys;
  History values;
};

struct Cache {
  std::int64_t length = 0;  ///< Lowering it forgets the later tokens.
  std::vector<LayerCache> layers = {};
};

template <class W>
struct Attention : nn::Module<Attention<W>> {
  nn::Linear<float, W> q_proj;
  nn::Linear<float, W> k_proj;
  nn::Linear<float, W> v_proj;
  nn::Linear<float, W> o_proj;
  std::int64_t head_dim;

  explicit Attention(const Config& c)
      : q_proj{c.hidden_size, c.num_attention_heads * c.head_dim, false},
        k_proj{c.hidden_size, c.num_key_value_heads * c.head_dim, false},
        v_proj{c.hidden_size, c.num_key_value_heads * c.head_dim, false},
        o_proj{c.num_attention_heads * c.head_dim, c.hidden_size, false},
        head_dim{c.head_dim} {}

  Tensor forward(const Tensor& x, const Positions& positions, LayerCache& cache) const {
    const std::int64_t count = x.size(0);
    const Tensor queries = positions.rotate(q_proj(x).view({count, -1, head_dim}));
    const Tensor keys =
        cache.keys.write(positions.rotate(k_proj(x).view({count, -1, head_dim})), positions.start);
    const Tensor values =
        cache.values.write(v_proj(x).view({count, -1, head_dim}), positions.start);

    // One token sees everything, so the heads that share keys can be taken as several queries.
    if (count == 1) {
      const Tensor grouped = queries.view({keys.size(0), -1, head_dim});
      return o_proj(ds::scaled_dot_product_attention(grouped, keys, values).reshape({1, -1}));
    }
    const Tensor context = ds::scaled_dot_product_attention(
        queries.transpose(0, 1), keys, values,
        {.attn_mask = positions.visible, .is_causal = positions.start == 0, .enable_gqa = true});
    return o_proj(context.transpose(0, 1).reshape({count, -1}));
  }

  void members(nn::Members& m) override {
    m.child("q_proj", q_proj);
    m.child("k_proj", k_proj);
    m.child("v_proj", v_proj);
    m.child("o_proj", o_proj);
  }
};

template <class W>
struct Layer : nn::Module<Layer<W>> {
  nn::RMSNorm<float> input_layernorm;
  Attention<W> self_attn;
  nn::RMSNorm<float> post_attention_layernorm;
  nn::Linear<float, W> gate_proj;
  nn::Linear<float, W> up_proj;
  nn::Linear<float, W> down_proj;

  explicit Layer(const Config& c)
      : input_layernorm{c.hidden_size, {.eps = c.rms_norm_eps}},
        self_attn{c},
        post_attention_layernorm{c.hidden_size, {.eps = c.rms_norm_eps}},
        gate_proj{c.hidden_size, c.intermediate_size, false},
        up_proj{c.hidden_size, c.intermediate_size, false},
        down_proj{c.intermediate_size, c.hidden_size, false} {}

  Tensor forward(const Tensor& x, const Positions& positions, LayerCache& cache) const {
    const Tensor attended = x + self_attn(input_layernorm(x), positions, cache);
    const Tensor normal = post_attention_layernorm(attended);
    return attended + down_proj(ds::silu(gate_proj(normal)) * up_proj(normal));
  }

  void members(nn::Members& m) override {
    m.child("input_layernorm", input_layernorm);
    m.child("self_attn", self_attn);
    m.child("post_attention_layernorm", post_attention_layernorm);
    m.child("mlp.gate_proj", gate_proj);
    m.child("mlp.up_proj", up_proj);
    m.child("mlp.down_proj", down_proj);
  }
};

template <class W>
struct Llama : nn::Module<Llama<W>> {
  Config config;
  nn::Embedding<float, W> embed_tokens;
  nn::ModuleList<Layer<W>> layers;
  nn::RMSNorm<float> norm;
  nn::Linear<float, W> lm_head;

  explicit Llama(const Config& c)
      : config{c},
        embed_tokens{c.vocab_size, c.hidden_size},
        norm{c.hidden_size, {.eps = c.rms_norm_eps}},
        lm_head{c.hidden_size, c.vocab_size, false} {
    for (std::int64_t i = 0; i < c.num_hidden_layers; ++i) layers.emplace(c);
    if (c.tie_word_embeddings) lm_head.weight = embed_tokens.weight;
  }

  /// Continues the sequence in `cache` with `ids`, and gives the logits of the next token.
  Tensor forward(const Ids& ids, Cache& cache) const {
    const Positions positions{config, cache.length, ids.numel(), ids.device()};
    cache.layers.resize(layers.size());

    Tensor x = embed_tokens(ids);
    auto next = cache.layers.begin();
    for (const Layer<W>& layer : layers) x = layer(x, positions, *next++);
    cache.length += ids.numel();
    return lm_head(norm(x[-1]));
  }

  void members(nn::Members& m) override {
    m.child("model.embed_tokens", embed_tokens);
    m.child("model.layers", layers);
    m.child("model.norm", norm);
    m.child("lm_head", lm_head);
  }
};

}  // namespace example::llama
