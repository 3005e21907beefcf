#pragma once

// A small GPT that predicts the next byte of a text.

#include <cstdint>
#include <vector>

#include <devsel/device.hpp>

#include "text.hpp"

namespace example::gpt {

namespace ds = devsel;
namespace nn = ds::nn;
using ds::Tensor;

struct Config {
  std::int64_t batch = 16;
  std::int64_t context = 128;
  std::int64_t width = 128;
  std::int64_t heads = 4;
  std::int64_t layers = 4;
  std::int64_t warmup_steps = 20;
  std::int64_t decay_steps = 2000;
};

inline constexpr Config tiny{.batch = 2,
                             .context = 4,
                             .width = 8,
                             .heads = 2,
                             .layers = 1,
                             .warmup_steps = 2,
                             .decay_steps = 6};

template <class T>
struct Block : nn::Module<Block<T>> {
  std::int64_t heads;
  nn::LayerNorm<T> norm1, norm2;
  nn::Linear<T> qkv, out;
  nn::Sequential<T> mlp;

  Block(std::int64_t width, std::int64_t head_count)
      : heads{head_count},
        norm1{width},
        norm2{width},
        qkv{width, 3 * width},
        out{width, width},
        mlp{nn::Linear<T>{width, 4 * width}, nn::GELU{ds::GeluForm::tanh},
            nn::Linear<T>{4 * width, width}} {}

  Tensor<T> forward(Tensor<T> x) const {
    const auto parts =
        ds::unbind(qkv(norm1(x)).unflatten(2, {3, heads, -1}).permute(2, 0, 3, 1, 4));
    const Tensor<T> mixed =
        ds::scaled_dot_product_attention(parts[0], parts[1], parts[2], {.is_causal = true});
    x = x + out(mixed.transpose(1, 2).flatten(2));
    return x + mlp(norm2(x));
  }

  void members(nn::Members& m) override {
    m.child("norm1", norm1);
    m.child("norm2", norm2);
    m.child("qkv", qkv);
    m.child("out", out);
    m.child("mlp", mlp);
  }
};

template <class T>
struct Gpt : nn::Module<Gpt<T>> {
  nn::Embedding<T> tokens, positions;
  nn::ModuleList<Block<T>> blocks;
  nn::LayerNorm<T> norm;
  nn::Linear<T> head;

  explicit Gpt(const Config& config)
      : tokens{byte_values, config.width},
        positions{config.context, config.width},
        norm{config.width},
        head{config.width, byte_values, {.bias = false}} {
    for (std::int64_t i = 0; i < config.layers; ++i) blocks.emplace(config.width, config.heads);
    tokens.weight = head.weight;

    nn::init::normal_(positions.weight, 0, 0.02);
    this->template apply<nn::Linear<T>>(
        [](const auto& layer) { nn::init::normal_(layer.weight, 0, 0.02); });
  }

  Tensor<T> forward(const Tensor<std::int64_t>& ids) const {
    Tensor<T> x = tokens(ids) + positions(ds::arange(ids.size(1), ids.device()));
    for (const Block<T>& block : blocks) x = block(x);
    return head(norm(x));
  }

  void members(nn::Members& m) override {
    m.child("tokens", tokens);
    m.child("positions", positions);
    m.child("blocks", blocks);
    m.child("norm", norm);
    m.child("head", head);
  }
};

/// Matrices get weight decay, and biases and gains do not.
inline ds::optim::AdamW optimizer_for(const std::vector<ds::AnyTensor>& parameters) {
  std::vector<ds::AnyTensor> matrices;
  std::vector<ds::AnyTensor> vectors;
  for (const ds::AnyTensor& parameter : parameters)
    (parameter.dim() > 1 ? matrices : vectors).push_back(parameter);

  ds::optim::AdamW optimizer{matrices,
                             {.lr = 2e-3, .betas = {0.9, 0.95}, .eps = 1e-6, .weight_decay = 0.1}};
  optimizer.add_param_group(vectors, {.weight_decay = 0});
  return optimizer;
}

template <class T>
struct Training {
  Config config;
  ds::Device device;
  Text text{"", device};
  Gpt<T> model = Gpt<T>{config}.to(device);
  ds::optim::AdamW optimizer = optimizer_for(model.parameters());
  ds::optim::SequentialLR scheduler{
      optimizer,
      {ds::optim::LinearLR{optimizer, {.start_factor = 0.1, .total_iters = config.warmup_steps}},
       ds::optim::CosineAnnealingLR{optimizer, config.decay_steps, {.eta_min = 1e-4}}},
      {config.warmup_steps}};

  Tensor<T> step(std::int64_t number) {
    const auto [ids, next] = text.batch(number, config.batch, config.context);
    optimizer.zero_grad();
    const Tensor<T> loss = ds::cross_entropy(model(ids).flatten(0, 1), next.flatten());
    loss.backward();
    nn::utils::clip_grad_norm_(model.parameters(), 1);
    optimizer.step();
    scheduler.step();
    return loss.detach();
  }
};

}  // namespace example::gpt
