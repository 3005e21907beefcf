#pragma once

#include <devsel/nn/module/module.hpp>
#include <devsel/ops/loss/loss.hpp>

// Each forward returns auto, or Clang's message for a wrong type would not show the caller's line.

namespace devsel::nn {

struct CrossEntropyLoss : Module<CrossEntropyLoss> {
  CrossEntropyOptions options;

  CrossEntropyLoss() = default;
  explicit CrossEntropyLoss(CrossEntropyOptions settings) : options{settings} {}

  template <class T, class Label>
  auto forward(const Tensor<T>& logits, const Tensor<Label>& labels) const {
    return cross_entropy(logits, labels, options);
  }
};

struct MSELoss : Module<MSELoss> {
  LossOptions options;

  MSELoss() = default;
  explicit MSELoss(LossOptions settings) : options{settings} {}

  template <class T, class U>
  auto forward(const Tensor<T>& input, const Tensor<U>& target) const {
    return mse_loss(input, target, options);
  }
};

struct BCEWithLogitsLoss : Module<BCEWithLogitsLoss> {
  LossOptions options;

  BCEWithLogitsLoss() = default;
  explicit BCEWithLogitsLoss(LossOptions settings) : options{settings} {}

  template <class T, class U>
  auto forward(const Tensor<T>& logits, const Tensor<U>& target) const {
    return binary_cross_entropy_with_logits(logits, target, options);
  }
};

}  // namespace devsel::nn
