#pragma once

// Initialisers whose variance follows from the numbers of a layer's inputs and outputs.

#include <devsel/backend/common/math.hpp>
#include <devsel/nn/init/fill.hpp>

namespace devsel {
namespace nn::init {

enum class Nonlinearity {
  linear,
  conv1d,
  conv2d,
  conv3d,
  conv_transpose1d,
  conv_transpose2d,
  conv_transpose3d,
  sigmoid,
  tanh,
  relu,
  leaky_relu,
  selu
};

/// The factor on the weights that makes up for a nonlinearity. Only leaky_relu has a slope.
inline double calculate_gain(Nonlinearity nonlinearity, double negative_slope = 0.01) {
  detail::check_finite("calculate_gain", "the negative slope", negative_slope);
  switch (nonlinearity) {
    case Nonlinearity::tanh: return 5.0 / 3;
    case Nonlinearity::relu: return __builtin_sqrt(2);
    case Nonlinearity::leaky_relu: return __builtin_sqrt(2) / __builtin_hypot(1, negative_slope);
    case Nonlinearity::selu: return 0.75;
    default: return 1;
  }
}

struct GainOptions {
  double gain = 1;
};

/// `fan_in` keeps the variance of the activations, and `fan_out` that of the gradients.
enum class FanMode { fan_in, fan_out };

struct KaimingOptions {
  double a = 0;  ///< The negative slope of leaky_relu.
  FanMode mode = FanMode::fan_in;
  Nonlinearity nonlinearity = Nonlinearity::leaky_relu;
};

}  // namespace nn::init

namespace detail {

inline void check_weight_dimensions(const char* op, const Shape& shape) {
  if (shape.dim() >= 2) return;
  fail<ShapeError>("{}: the tensor needs at least two dimensions, but has shape {}", op, shape);
}

/// The inputs or outputs of a weight with shape [outputs, inputs, kernel...].
inline double fan_of(const char* op, const Shape& shape, nn::init::FanMode mode) {
  check_weight_dimensions(op, shape);
  return static_cast<double>(shape.without(mode == nn::init::FanMode::fan_in ? 0 : 1).numel());
}

inline double xavier_deviation(const char* op, const Shape& shape, double gain) {
  using nn::init::FanMode;
  check_finite_not_negative(op, "gain", gain);
  const double fans = fan_of(op, shape, FanMode::fan_in) + fan_of(op, shape, FanMode::fan_out);
  return gain * math::sqrt(2 / fans);
}

inline double kaiming_deviation(const char* op, const Shape& shape,
                                nn::init::KaimingOptions options) {
  check_finite(op, "a", options.a);
  const double gain = nn::init::calculate_gain(options.nonlinearity, options.a);
  return gain / math::sqrt(fan_of(op, shape, options.mode));
}

template <class X>
X fill_centred_uniform(const char* op, const X& tensor, double deviation) {
  const double bound = math::sqrt(3.0) * deviation;
  return fill_uniform(op, tensor, -bound, bound);
}

}  // namespace detail

namespace nn::init {

/// Uniform, with a variance of gain^2 * 2 / (fan_in + fan_out).
template <detail::FillableWithFloats X>
X xavier_uniform_(const X& tensor, GainOptions options = {}) {
  constexpr const char* op = "xavier_uniform_";
  const double deviation = detail::xavier_deviation(op, tensor.shape(), options.gain);
  return detail::fill_centred_uniform(op, tensor, deviation);
}

template <detail::FillableWithFloats X>
X xavier_uniform_(const X& tensor, detail::Arithmetic auto gain) {
  return xavier_uniform_(tensor, GainOptions{static_cast<double>(gain)});
}

/// Normal, with a variance of gain^2 * 2 / (fan_in + fan_out).
template <detail::FillableWithFloats X>
X xavier_normal_(const X& tensor, GainOptions options = {}) {
  constexpr const char* op = "xavier_normal_";
  const double deviation = detail::xavier_deviation(op, tensor.shape(), options.gain);
  return detail::fill_normal(op, tensor, 0, deviation);
}

template <detail::FillableWithFloats X>
X xavier_normal_(const X& tensor, detail::Arithmetic auto gain) {
  return xavier_normal_(tensor, GainOptions{static_cast<double>(gain)});
}

/// Uniform, with a variance of gain^2 / fan.
template <detail::FillableWithFloats X>
X kaiming_uniform_(const X& tensor, KaimingOptions options = {}) {
  constexpr const char* op = "kaiming_uniform_";
  const double deviation = detail::kaiming_deviation(op, tensor.shape(), options);
  return detail::fill_centred_uniform(op, tensor, deviation);
}

/// Normal, with a variance of gain^2 / fan.
template <detail::FillableWithFloats X>
X kaiming_normal_(const X& tensor, KaimingOptions options = {}) {
  constexpr const char* op = "kaiming_normal_";
  return detail::fill_normal(op, tensor, 0, detail::kaiming_deviation(op, tensor.shape(), options));
}

}  // namespace nn::init
}  // namespace devsel
