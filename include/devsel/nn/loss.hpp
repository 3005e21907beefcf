#pragma once

#include <cstdint>

#include <devsel/nn/module.hpp>
#include <devsel/ops/loss.hpp>

namespace devsel::nn {

struct CrossEntropyLoss : Module<CrossEntropyLoss> {
  CrossEntropyOptions options;

  CrossEntropyLoss() = default;
  explicit CrossEntropyLoss(CrossEntropyOptions settings) : options{settings} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& logits, const Tensor<std::int64_t>& labels) const {
    return cross_entropy(logits, labels, options);
  }
};

struct MSELoss : Module<MSELoss> {
  LossOptions options;

  MSELoss() = default;
  explicit MSELoss(LossOptions settings) : options{settings} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& input, const Tensor<T>& target) const {
    return mse_loss(input, target, options);
  }
};

struct BCEWithLogitsLoss : Module<BCEWithLogitsLoss> {
  LossOptions options;

  BCEWithLogitsLoss() = default;
  explicit BCEWithLogitsLoss(LossOptions settings) : options{settings} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& logits, const Tensor<T>& target) const {
    return binary_cross_entropy_with_logits(logits, target, options);
  }
};

}  // namespace devsel::nn
