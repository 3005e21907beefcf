#pragma once

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/ops/activation/activation.hpp>
#include <devsel/ops/activation/kernel.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/math/function.hpp>

namespace devsel {
namespace detail {

DEVSEL_INLINE void check_divisor(const char* op, const char* option, double value) {
  check_finite(op, option, value);
  if (value == 0) fail<Error>("{}: {} must not be 0", op, option);
}

DEVSEL_INLINE void check_softplus(const char* op, const SoftplusOptions& options) {
  check_divisor(op, "beta", options.beta);
  if (math::is_nan(options.threshold)) fail<Error>("{}: {} must not be NaN", op, "threshold");
}

DEVSEL_INLINE void check_hardtanh(const char* op, const HardtanhOptions& options) {
  if (options.min_val <= options.max_val) return;
  fail<Error>("{}: min_val must be at most max_val, but they are {} and {}", op, options.min_val,
              options.max_val);
}

template <FloatingPoint T>
Tensor<T> tanh_gelu(const Tensor<T>& x) {
  return unary("gelu", TanhGelu{}, x);
}

template <FloatingPoint T>
Tensor<T> hard_limited(const char* op, const Tensor<T>& x, const HardtanhOptions& options) {
  check_hardtanh(op, options);
  return unary(op, HardLimit{{}, options.min_val, options.max_val}, x);
}

template <class T>
Tensor<T> leaky(const char* op, const Tensor<T>& x, Operand<T> slope) {
  Tensor<T> out = apply<T>(op, LeakyRelu{}, x, slope);
  if (!needs_gradient(x, slope)) return out;

  const Saved values{x};
  const auto for_x = [op, values, slope = SavedOperand{slope}](const Tensor<T>& grad) {
    return apply<T>(op, LeakyReluGradient{}, grad, *values, *slope);
  };
  const auto for_slope = [values](const Tensor<T>& grad) { return grad * clamp_max(*values, 0); };
  record(op, out, wrt(x, for_x), wrt(slope.input(), for_slope));
  return out;
}

DEVSEL_INSTANTIATE_FOR_FLOATS(tanh_gelu);
DEVSEL_INSTANTIATE_FOR_FLOATS(hard_limited);

}  // namespace detail

template <FloatingPoint T>
Tensor<T> elu(const Tensor<T>& x, double alpha) {
  detail::check_finite("elu", "alpha", alpha);
  return detail::unary("elu", detail::ExponentialLinear{{}, 1, alpha, 1}, x);
}

template <FloatingPoint T>
Tensor<T> selu(const Tensor<T>& x) {
  // From Klambauer et al. (2017).
  constexpr double alpha = 1.6732632423543772;
  constexpr double scale = 1.0507009873554805;
  return detail::unary("selu", detail::ExponentialLinear{{}, scale, scale * alpha, 1}, x);
}

template <FloatingPoint T>
Tensor<T> celu(const Tensor<T>& x, double alpha) {
  detail::check_divisor("celu", "alpha", alpha);
  return detail::unary("celu", detail::ExponentialLinear{{}, 1, alpha, 1 / alpha}, x);
}

template <FloatingPoint T>
Tensor<T> softplus(const Tensor<T>& x, const SoftplusOptions& options) {
  detail::check_softplus("softplus", options);
  return detail::unary("softplus", detail::SoftRelu{{}, options.beta, options.threshold}, x);
}

template <FloatingPoint T>
Tensor<T> logsigmoid(const Tensor<T>& x) {
  return detail::unary("logsigmoid", detail::SoftRelu{{}, -1, detail::math::infinity<double>}, x);
}

template <FloatingPoint T>
Tensor<T> mish(const Tensor<T>& x) {
  return detail::unary("mish", detail::MishFunction{}, x);
}

template <FloatingPoint T>
Tensor<T> softsign(const Tensor<T>& x) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(softsign<float>, x);
  } else {
    const Tensor<T> finite = clamp(x.detach(), detail::math::lowest<T>, detail::math::highest<T>);
    const Tensor<T> divisor = 1 + abs(finite);
    Tensor<T> out = finite / divisor;
    detail::record("softsign", out,
                   wrt(x, [divisor](const Tensor<T>& grad) { return grad / divisor / divisor; }));
    return out;
  }
}

template <FloatingPoint T>
Tensor<T> tanhshrink(const Tensor<T>& x) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(tanhshrink<float>, x);
  } else {
    return x - tanh(x);
  }
}

template <FloatingPoint T>
Tensor<T> glu(const Tensor<T>& x, std::int64_t dim) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(glu<float>, x, dim);
  } else {
    const int d = detail::existing_dim("glu", dim, x.shape());
    if (x.size(d) % 2 != 0) {
      detail::fail<ShapeError>("glu: dimension {} of shape {} cannot be halved", dim, x.shape());
    }
    const std::int64_t half = x.size(d) / 2;
    return x.narrow(d, 0, half) * sigmoid(x.narrow(d, half, half));
  }
}

template <FloatingPoint T>
Tensor<T> leaky_relu(const Tensor<T>& x, double negative_slope) {
  detail::check_finite("leaky_relu", "negative_slope", negative_slope);
  return detail::leaky<T>("leaky_relu", x, static_cast<compute_t<T>>(negative_slope));
}

template <class T, class Weight>
  requires detail::SameType<T, Weight> && FloatingPoint<T>
Tensor<T> prelu(const Tensor<T>& x, const Tensor<Weight>& weight) {
  const std::int64_t channels = x.dim() > 1 ? x.size(1) : 1;
  if (weight.dim() > 1 || (weight.numel() != 1 && weight.numel() != channels)) {
    detail::fail<ShapeError>(
        "prelu: the weight has shape {}, but an input of shape {} takes one slope, or one for each "
        "of its {} channels",
        weight.shape(), x.shape(), channels);
  }

  Shape slopes;
  for (int d = 0; d < x.dim(); ++d) slopes.push_back(d == 1 ? weight.numel() : 1);
  return detail::leaky<T>("prelu", x, weight.view(slopes));
}

template <FloatingPoint T>
Tensor<T> hardsigmoid(const Tensor<T>& x) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(hardsigmoid<float>, x);
  } else {
    return (detail::hard_limited("hardsigmoid", x, {-3, 3}) + 3) / 6;
  }
}

template <FloatingPoint T>
Tensor<T> hardswish(const Tensor<T>& x) {
  return detail::unary("hardswish", detail::HardGate{}, x);
}

template <FloatingPoint T>
Tensor<T> hardshrink(const Tensor<T>& x, double lambd) {
  detail::check_not_negative("hardshrink", "lambd", lambd);
  return where(abs(x.detach()) <= lambd, 0, x);
}

template <FloatingPoint T>
Tensor<T> softshrink(const Tensor<T>& x, double lambd) {
  detail::check_finite_not_negative("softshrink", "lambd", lambd);
  const Tensor<T> values = x.detach();
  return where(abs(values) <= lambd, 0, x - (sign(values) * lambd));
}

DEVSEL_INSTANTIATE_FOR_FLOATS(elu);
DEVSEL_INSTANTIATE_FOR_FLOATS(selu);
DEVSEL_INSTANTIATE_FOR_FLOATS(celu);
DEVSEL_INSTANTIATE_FOR_FLOATS(softplus);
DEVSEL_INSTANTIATE_FOR_FLOATS(logsigmoid);
DEVSEL_INSTANTIATE_FOR_FLOATS(mish);
DEVSEL_INSTANTIATE_FOR_FLOATS(softsign);
DEVSEL_INSTANTIATE_FOR_FLOATS(tanhshrink);
DEVSEL_INSTANTIATE_FOR_FLOATS(glu);
DEVSEL_INSTANTIATE_FOR_FLOATS(leaky_relu);
DEVSEL_INSTANTIATE_FOR_FLOATS(prelu);
DEVSEL_INSTANTIATE_FOR_FLOATS(hardsigmoid);
DEVSEL_INSTANTIATE_FOR_FLOATS(hardswish);
DEVSEL_INSTANTIATE_FOR_FLOATS(hardshrink);
DEVSEL_INSTANTIATE_FOR_FLOATS(softshrink);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/activation/cuda.cuh>
#endif
