#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/kernels/math.hpp>
#include <devsel/ops/arithmetic.hpp>
#include <devsel/tensor/random.hpp>

namespace devsel {
namespace nn::init {

// torch.nn.init: each fills a tensor in place, outside autograd, and returns it.

template <std::floating_point T>
Tensor<T> uniform_(const Tensor<T>& tensor, double low = 0, double high = 1) {
  const NoGrad no_grad;
  return tensor.copy_((rand_like(tensor) * (high - low)) + low);
}

template <std::floating_point T>
Tensor<T> normal_(const Tensor<T>& tensor, double mean = 0, double deviation = 1) {
  const NoGrad no_grad;
  return tensor.copy_((randn_like(tensor) * deviation) + mean);
}

template <Element T>
Tensor<T> constant_(const Tensor<T>& tensor, std::convertible_to<T> auto value) {
  const NoGrad no_grad;
  return tensor.fill_(value);
}

}  // namespace nn::init

namespace detail {

/// PyTorch's start for the weights and biases of Linear and Conv2d: uniform in ±1 / sqrt(fan_in).
template <class T>
Tensor<T> fan_in_parameter(const char* layer, const Shape& shape, std::int64_t fan_in) {
  const double bound = fan_in > 0 ? 1 / math::sqrt(static_cast<double>(fan_in)) : 0;
  const Uniform::Of<T> centred{generator().next(), T{-0.5}, static_cast<T>(2 * bound)};
  return generate<Uniform, T>(layer, shape, get_default_device(), centred).requires_grad_();
}

}  // namespace detail
}  // namespace devsel
