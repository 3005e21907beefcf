#pragma once

#include <devsel/device.hpp>

// Two classifiers of [N, 1, 28, 28] images.

namespace example {

inline devsel::nn::Sequential<float> mlp() {
  using namespace devsel::nn;
  return {Flatten{}, Linear<float>{784, 256}, ReLU{}, Linear<float>{256, 128},
          ReLU{},    Linear<float>{128, 10}};
}

inline devsel::nn::Sequential<float> cnn() {
  using namespace devsel::nn;
  return {Conv2d<float>{1, 16, 3, {.padding = 1}},
          BatchNorm2d<float>{16},
          ReLU{},
          MaxPool2d{2},
          Conv2d<float>{16, 32, 3, {.padding = 1}},
          BatchNorm2d<float>{32},
          ReLU{},
          MaxPool2d{2},
          Flatten{},
          Linear<float>{32 * 7 * 7, 10}};
}

}  // namespace example
