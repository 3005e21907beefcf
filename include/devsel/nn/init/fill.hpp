#pragma once

#include <concepts>

#include <devsel/core/option_checks.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/random/random.hpp>

namespace devsel {
namespace detail {

template <class X>
concept Fillable = is_tensor<X> || std::derived_from<X, AnyTensor>;

template <class X>
concept FillableWithFloats =
    Fillable<X> && (!is_tensor<X> || FloatingPoint<typename X::value_type>);

template <class X>
inline constexpr bool is_half_tensor =
    std::same_as<X, Tensor<Half>> || std::same_as<X, Tensor<BFloat16>>;

/// Calls `fill` with the tensor as a Tensor<T>, unless it has no values. Half precision is filled
/// in float, and rounded.
template <class X, class Fill>
X initialise([[maybe_unused]] const char* op, const X& tensor, const Fill& fill) {
  if (tensor.device().is_meta() || tensor.numel() == 0) return tensor;

  const NoGrad no_grad;
  if (is_half_precision(tensor.dtype())) {
    if constexpr (!is_tensor<X> || is_half_tensor<X>) {
      check_writable(op, handle_of(tensor));
      const Tensor<float> wide = allocate<float>(op, tensor.shape(), tensor.device());
      fill(wide);
      round_into(op, *handle_of(tensor), *handle_of(wide));
    }
  } else if constexpr (!is_tensor<X>) {
    if (!is_floating_point(tensor.dtype()))
      fail<Error>("{}: an AnyTensor must hold floats, but it is {}", op, tensor.dtype());
    visit_dtype<ComputeFloats>(tensor.dtype(), [&]<class T>() { fill(tensor.template as<T>()); });
  } else if constexpr (!is_half_tensor<X>) {
    fill(tensor);
  }
  return tensor;
}

template <class X>
X fill_uniform(const char* op, const X& tensor, double low, double high) {
  return initialise(op, tensor,
                    [&](const auto& x) { x.copy_((rand_like(x) * (high - low)) + low); });
}

template <class X>
X fill_normal(const char* op, const X& tensor, double mean, double deviation) {
  return initialise(op, tensor,
                    [&](const auto& x) { x.copy_((randn_like(x) * deviation) + mean); });
}

}  // namespace detail

namespace nn::init {

template <detail::FillableWithFloats X>
X uniform_(const X& tensor, double low = 0, double high = 1) {
  detail::check_finite_not_negative("uniform_", "high - low", high - low);
  return detail::fill_uniform("uniform_", tensor, low, high);
}

template <detail::FillableWithFloats X>
X normal_(const X& tensor, double mean = 0, double deviation = 1) {
  detail::check_finite("normal_", "the mean", mean);
  detail::check_finite_not_negative("normal_", "the deviation", deviation);
  return detail::fill_normal("normal_", tensor, mean, deviation);
}

template <detail::Fillable X>
X constant_(const X& tensor, auto value) {
  return detail::initialise("constant_", tensor, [&](const auto& x) { x.fill_(value); });
}

template <detail::Fillable X>
X zeros_(const X& tensor) {
  return detail::initialise("zeros_", tensor, [](const auto& x) { x.zero_(); });
}

template <detail::Fillable X>
X ones_(const X& tensor) {
  return detail::initialise("ones_", tensor, [](const auto& x) { x.fill_(1); });
}

/// Ones on the diagonal of a matrix, and zeros elsewhere.
template <detail::Fillable X>
X eye_(const X& tensor) {
  if (tensor.dim() != 2) detail::fail<ShapeError>("eye_: shape {} is not a matrix", tensor.shape());
  return detail::initialise("eye_", tensor, [](const auto& x) { x.zero_().diagonal().fill_(1); });
}

}  // namespace nn::init
}  // namespace devsel
