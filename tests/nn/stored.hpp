#pragma once

// Files that a release stored must keep opening. Never write them again: add another folder.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/device.hpp"

namespace devsel::test {

inline nn::Sequential<float> stored_model(const StateDict& state) {
  nn::Sequential<float> model{nn::Conv2d<float>{1, 2, 3, {.bias = false}},
                              nn::BatchNorm2d<float>{2}, nn::Tanh{}, nn::Flatten{},
                              nn::Linear<float>{8, 3}};
  model.to(device()).load_state_dict(state);
  return model;
}

inline void check_same_state(const StateDict& state, const StateDict& expected) {
  REQUIRE(state.keys() == expected.keys());
  for (const auto& [key, tensor] : expected) {
    INFO(key);
    check_close(state.at(key), tensor, {});
  }
}

/// The losses of three more steps, and then the loss in eval mode.
inline std::vector<double> next_losses(nn::Sequential<float>& model, optim::Optimizer& optimizer,
                                       const Tensor<float>& images,
                                       const Tensor<std::int64_t>& labels) {
  std::vector<double> losses(4);
  for (std::size_t step = 0; step < 3; ++step) {
    optimizer.zero_grad();
    const auto loss = cross_entropy(model(images), labels);
    loss.backward();
    optimizer.step();
    losses[step] = loss.item();
  }
  losses.back() = cross_entropy(model.eval()(images), labels).item();
  return losses;
}

}  // namespace devsel::test
