#pragma once

#include <algorithm>
#include <cstdint>
#include <set>
#include <vector>

#include <devsel/cpu/clip.hpp>
#include <devsel/ops/reduction.hpp>
#include <devsel/ops/select.hpp>
#include <devsel/ops/unary.hpp>

namespace devsel {
namespace detail {

/// Gradients of one device and dtype, for one launch. A leaf's gradient is always contiguous.
using GradientBatch = std::vector<Handle>;

template <class Parameters>
std::vector<GradientBatch> gradient_batches(const Parameters& parameters) {
  std::vector<GradientBatch> batches;
  std::set<const TensorState*> seen;
  for (const auto& parameter : parameters) {
    const AnyTensor grad = parameter.grad();
    if (!grad.defined() || !seen.insert(handle_of(grad).get()).second) continue;

    const auto batch = std::find_if(batches.begin(), batches.end(), [&](const auto& members) {
      return members.size() < tensors_per_launch && members.front()->dtype == grad.dtype() &&
             members.front()->device() == grad.device();
    });
    (batch == batches.end() ? batches.emplace_back() : *batch).push_back(handle_of(grad));
  }
  return batches;
}

template <class T>
Tensor<double> sum_of_squares(const char* op, const GradientBatch& grads) {
  Launch launch{op, grads.front()->device()};
  SumSquares<T> kernel{};
  for (const Handle& grad : grads) kernel.tensors.add(launch.read<T>(*grad), grad->layout.numel());

  const auto sums = allocate<double>(op, {kernel.tensors.chunks}, grads.front()->device());
  kernel.sums = launch.write(sums);
  launch.run(kernel);
  return sum(sums);
}

template <class T>
void limit_norm(const char* op, const GradientBatch& grads, const Tensor<double>& norm,
                double max_norm) {
  const Tensor<double> local_norm = norm.to(grads.front()->device());
  Launch launch{op, local_norm.device()};
  LimitNorm<T> kernel{{}, launch.read(local_norm), max_norm};
  for (const Handle& grad : grads) kernel.tensors.add(launch.write<T>(*grad), grad->layout.numel());
  launch.run(kernel);
  for (const Handle& grad : grads) grad->storage->bump_version();
}

}  // namespace detail

namespace nn::utils {

/// Scales the gradients so that their joint 2-norm is at most `max_norm`, and returns the norm that
/// they had. It stays on the gradients' device, so that the host need not wait.
template <class Parameters = std::vector<AnyTensor>>
Tensor<double> clip_grad_norm_(const Parameters& parameters, double max_norm) {
  constexpr const char* op = "clip_grad_norm_";
  const std::vector<detail::GradientBatch> batches = detail::gradient_batches(parameters);
  if (batches.empty()) return zeros<double>({}, DeviceType::cpu);

  Tensor<double> squares;
  for (const detail::GradientBatch& grads : batches) {
    detail::visit_dtype<detail::FloatTypes>(grads.front()->dtype, [&]<class T>() {
      const Tensor<double> part = detail::sum_of_squares<T>(op, grads);
      squares = squares.defined() ? squares + part.to(squares.device()) : part;
    });
  }

  Tensor<double> norm = sqrt(squares);
  for (const detail::GradientBatch& grads : batches) {
    detail::visit_dtype<detail::FloatTypes>(
        grads.front()->dtype, [&]<class T>() { detail::limit_norm<T>(op, grads, norm, max_norm); });
  }
  return norm;
}

/// Limits each element of the gradients to [-limit, limit].
template <class Parameters = std::vector<AnyTensor>>
void clip_grad_value_(const Parameters& parameters, double limit) {
  for (const auto& parameter : parameters) {
    const AnyTensor grad = parameter.grad();
    if (!grad.defined()) continue;
    detail::visit_dtype<detail::FloatTypes>(grad.dtype(), [&]<class T>() {
      const NoGrad no_grad;
      grad.copy_(clamp(grad.as<T>(), static_cast<T>(-limit), static_cast<T>(limit)));
    });
  }
}

}  // namespace nn::utils
}  // namespace devsel
