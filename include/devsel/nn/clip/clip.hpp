#pragma once

#include <concepts>
#include <vector>

#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail {

template <class Parameters>
std::vector<AnyTensor> gradients_of(const Parameters& parameters) {
  std::vector<AnyTensor> grads;
  for (const auto& parameter : parameters) {
    if (const AnyTensor grad = parameter.grad(); grad.defined()) grads.push_back(grad);
  }
  return grads;
}

// These are templates so that a header-only program compiles their kernels only if it calls them.

template <std::same_as<AnyTensor> Gradient>
Tensor<double> clip_norm(const std::vector<Gradient>& all, double max_norm);

template <std::same_as<AnyTensor> Gradient>
void clip_values(const std::vector<Gradient>& grads, double limit);

}  // namespace detail

namespace nn::utils {

/// Scales the gradients so that their total 2-norm is at most `max_norm`, and returns the norm
/// before clipping. The result stays on the gradients' device, so the host need not synchronise.
template <class Parameters = std::vector<AnyTensor>>
Tensor<double> clip_grad_norm_(const Parameters& parameters, double max_norm) {
  return detail::clip_norm(detail::gradients_of(parameters), max_norm);
}

/// Limits each element of the gradients to [-limit, limit].
template <class Parameters = std::vector<AnyTensor>>
void clip_grad_value_(const Parameters& parameters, double limit) {
  detail::clip_values(detail::gradients_of(parameters), limit);
}

}  // namespace nn::utils
}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/nn/clip/clip-inl.hpp>
#endif
