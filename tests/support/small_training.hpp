#pragma once

#include <cstdint>
#include <vector>

#include <devsel/device.hpp>

namespace devsel::test {

/// A small model, seeded data and an optimiser, ready to train on a device.
class SmallTraining {
 public:
  enum class Kind : std::uint8_t { mlp, cnn };

  SmallTraining(Kind kind, Device device)
      : model_{seeded_model(kind).to(device)},
        optimizer_{model_.parameters(), {.lr = 0.02}},
        loader_{seeded_dataset(),
                {.batch_size = 8, .shuffle = true, .pin_memory = true, .device = device}} {}

  /// Returns each step's loss, without having read it.
  std::vector<Tensor<float>> epoch() {
    std::vector<Tensor<float>> losses;
    for (auto& [x, y] : loader_) {
      optimizer_.zero_grad();
      const Tensor<float> loss = cross_entropy(model_(x), y);
      loss.backward();
      nn::utils::clip_grad_norm_(model_.parameters(), 2);
      optimizer_.step();
      losses.push_back(loss.detach());
    }
    return losses;
  }

 private:
  using Dataset = data::TensorDataset<float, std::int64_t>;

  static nn::Sequential<float> seeded_model(Kind kind) {
    manual_seed(2);
    if (kind == Kind::mlp) {
      return {nn::Flatten{}, nn::Linear<float>{36, 16}, nn::LayerNorm<float>{16},
              nn::GELU{},    nn::Dropout{0.1},          nn::Linear<float>{16, 3}};
    }
    return {nn::Conv2d<float>{1, 4, 3, {.padding = 1, .bias = false}},
            nn::BatchNorm2d<float>{4},
            nn::ReLU{},
            nn::MaxPool2d{2},
            nn::Flatten{},
            nn::Linear<float>{36, 3}};
  }

  /// Each label is the brightest third of its image.
  static Dataset seeded_dataset() {
    const Tensor<float> images = randn({32, 1, 6, 6});
    return Dataset{images, argmax(sum(images.view({32, 3, 12}), 2), 1)};
  }

  nn::Sequential<float> model_;
  optim::Adam optimizer_;
  data::DataLoader<Dataset> loader_;
};

}  // namespace devsel::test
