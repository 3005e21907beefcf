#pragma once

#include <vector>

#include <devsel/ops/in_place.hpp>
#include <devsel/ops/reduction.hpp>
#include <devsel/ops/select.hpp>

namespace devsel {
namespace detail {

template <class Parameters, class Visit>
void for_each_gradient(const Parameters& parameters, Visit visit) {
  const NoGrad no_grad;
  for (const auto& parameter : parameters) {
    const AnyTensor grad = parameter.grad();
    if (!grad.defined()) continue;
    visit_dtype<FloatTypes>(grad.dtype(), [&]<class T>() { visit(grad.as<T>()); });
  }
}

}  // namespace detail

namespace nn::utils {

/// Scales the gradients so that their joint 2-norm is at most `max_norm`, and returns the norm that
/// they had. It stays on the gradients' device, so that the host need not wait.
template <class Parameters = std::vector<AnyTensor>>
Tensor<double> clip_grad_norm_(const Parameters& parameters, double max_norm) {
  Tensor<double> squares;
  detail::for_each_gradient(parameters, [&](const auto& grad) {
    const Tensor<double> part = sum(grad * grad).template to<double>();
    squares = squares.defined() ? squares + part.to(squares.device()) : part;
  });
  if (!squares.defined()) return zeros<double>({}, DeviceType::cpu);

  Tensor<double> norm = sqrt(squares);
  const Tensor<double> scale = minimum(max_norm / (norm + 1e-6), 1);
  detail::for_each_gradient(parameters, [&]<class T>(const Tensor<T>& grad) {
    grad *= scale.to(grad.device()).template to<T>();
  });
  return norm;
}

/// Limits each element of the gradients to [-limit, limit].
template <class Parameters = std::vector<AnyTensor>>
void clip_grad_value_(const Parameters& parameters, double limit) {
  detail::for_each_gradient(parameters, [&]<class T>(const Tensor<T>& grad) {
    grad.copy_(clamp(grad, static_cast<T>(-limit), static_cast<T>(limit)));
  });
}

}  // namespace nn::utils
}  // namespace devsel
