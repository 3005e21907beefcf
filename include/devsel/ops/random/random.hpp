#pragma once

#include <cstdint>

#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail {

template <Element T>
Tensor<T> random_integers(std::int64_t low, std::int64_t high, const Shape& shape, Device device);

/// PyTorch's initial weights and biases for Linear and Conv2d: uniform in ±1 / sqrt(fan_in).
template <FloatingPoint T>
Tensor<T> fan_in_parameter(const char* layer, const Shape& shape, std::int64_t fan_in);

}  // namespace detail

/// Seeds the random generator, which all devices share. Without a call to this, each run differs.
void manual_seed(std::uint64_t seed);

/// The generator's state, as two integers on the CPU, for saving in a checkpoint.
Tensor<std::int64_t> get_rng_state();

void set_rng_state(const Tensor<std::int64_t>& state);

/// Uniform in [0, 1). One seed gives the same bits on every device and thread count.
template <FloatingPoint T = float>
Tensor<T> rand(const Shape& shape, Device device = get_default_device());

/// Standard normal. One seed gives the same values on every device, to rounding.
template <FloatingPoint T = float>
Tensor<T> randn(const Shape& shape, Device device = get_default_device());

/// Uniform integers in [low, high).
template <Element T = std::int64_t>
Tensor<T> randint(std::int64_t low, std::int64_t high, const Shape& shape,
                  Device device = get_default_device()) {
  return detail::random_integers<T>(low, high, shape, device);
}

template <Element T = std::int64_t>
Tensor<T> randint(std::int64_t high, const Shape& shape, Device device = get_default_device()) {
  return randint<T>(0, high, shape, device);
}

template <FloatingPoint T>
Tensor<T> rand_like(const Tensor<T>& x) {
  return rand<T>(x.shape(), x.device());
}

template <FloatingPoint T>
Tensor<T> randn_like(const Tensor<T>& x) {
  return randn<T>(x.shape(), x.device());
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/random/random-inl.hpp>
#endif
