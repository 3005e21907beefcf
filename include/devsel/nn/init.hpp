#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/core/option_checks.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/random/random.hpp>

namespace devsel::nn::init {

// torch.nn.init: each fills a tensor in place, outside autograd, and returns it.

template <FloatingPoint T>
Tensor<T> uniform_(const Tensor<T>& tensor, double low = 0, double high = 1) {
  detail::check_finite_not_negative("uniform_", "high - low", high - low);
  const NoGrad no_grad;
  return tensor.copy_((rand_like(tensor) * (high - low)) + low);
}

template <FloatingPoint T>
Tensor<T> normal_(const Tensor<T>& tensor, double mean = 0, double deviation = 1) {
  detail::check_finite("normal_", "the mean", mean);
  detail::check_finite_not_negative("normal_", "the deviation", deviation);
  const NoGrad no_grad;
  return tensor.copy_((randn_like(tensor) * deviation) + mean);
}

template <Element T>
Tensor<T> constant_(const Tensor<T>& tensor, std::convertible_to<T> auto value) {
  const NoGrad no_grad;
  return tensor.fill_(value);
}

}  // namespace devsel::nn::init
