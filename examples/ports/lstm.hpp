#pragma once

// An LSTM that predicts the next byte of a text.

#include <cstdint>

#include <devsel/device.hpp>

#include "text.hpp"

namespace example::lstm {

namespace ds = devsel;
namespace nn = ds::nn;
using Tensor = ds::Tensor<float>;

struct Config {
  std::int64_t batch = 32;
  std::int64_t context = 64;
  std::int64_t embedding = 64;
  std::int64_t hidden = 256;
};

inline constexpr Config tiny{.batch = 2, .context = 4, .embedding = 3, .hidden = 5};

struct ByteLstm : nn::Module<ByteLstm> {
  nn::Embedding<float> embed;
  nn::LSTM<float> lstm;
  nn::Linear<float> head;

  explicit ByteLstm(const Config& config)
      : embed{byte_values, config.embedding},
        lstm{config.embedding, config.hidden, {.num_layers = 2, .batch_first = true}},
        head{config.hidden, byte_values} {}

  Tensor forward(const ds::Tensor<std::int64_t>& ids) const {
    const auto [features, state] = lstm(embed(ids));
    return head(features);
  }

  void members(nn::Members& m) override {
    m.child("embed", embed);
    m.child("lstm", lstm);
    m.child("head", head);
  }
};

struct Training {
  Config config;
  ds::Device device;
  Text text{"", device};
  ByteLstm model = ByteLstm{config}.to(device);
  ds::optim::Adam optimizer{model.parameters(), {.lr = 3e-3}};

  Tensor step(std::int64_t number) {
    const auto [ids, next] = text.batch(number, config.batch, config.context);
    optimizer.zero_grad();
    const Tensor loss = ds::cross_entropy(model(ids).flatten(0, 1), next.flatten());
    loss.backward();
    nn::utils::clip_grad_norm_(model.parameters(), 1);
    optimizer.step();
    return loss.detach();
  }
};

}  // namespace example::lstm
