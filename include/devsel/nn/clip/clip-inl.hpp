#pragma once

#include <algorithm>
#include <concepts>
#include <set>
#include <vector>

#include <devsel/core/instantiate.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/nn/clip/clip.hpp>
#include <devsel/nn/clip/cpu.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/reduction/reduce.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

/// Gradients of one device and dtype, for one launch. A leaf's gradient is always contiguous.
using GradientBatch = std::vector<Handle>;

inline std::vector<GradientBatch> gradient_batches(const std::vector<AnyTensor>& grads) {
  std::vector<GradientBatch> batches;
  for (const AnyTensor& grad : grads) {
    const auto batch = std::find_if(batches.begin(), batches.end(), [&](const auto& members) {
      return members.size() < tensors_per_launch && members.front()->dtype == grad.dtype() &&
             members.front()->device() == grad.device();
    });
    (batch == batches.end() ? batches.emplace_back() : *batch).push_back(handle_of(grad));
  }
  return batches;
}

template <class T>
Tensor<double> joint_norm(const char* op, const GradientBatch& grads) {
  Launch launch{op, grads.front()->device()};
  ChunkNorms<T> kernel{};
  for (const Handle& grad : grads) kernel.tensors.add(launch.read<T>(*grad), grad->layout.numel());

  const auto norms = allocate<double>(op, {kernel.tensors.chunks}, grads.front()->device());
  kernel.norms = launch.write(norms);
  launch.run(kernel);
  return reduce<EuclideanNorm>(op, norms, DimSet::all(1), false);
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

template <std::same_as<AnyTensor> Gradient>
Tensor<double> clip_norm(const std::vector<Gradient>& all, double max_norm) {
  constexpr const char* op = "clip_grad_norm_";
  check_not_negative(op, "max_norm", max_norm);
  std::set<const TensorState*> seen;
  std::vector<AnyTensor> distinct;
  std::vector<AnyTensor> wide;
  for (const AnyTensor& grad : all) {
    if (!seen.insert(handle_of(grad).get()).second) continue;
    distinct.push_back(grad);
    wide.emplace_back(widened(op, handle_of(grad)));
  }

  const std::vector<GradientBatch> batches = gradient_batches(wide);
  if (batches.empty()) return zeros<double>({}, DeviceType::cpu);

  std::vector<Tensor<double>> parts;
  const Device device = batches.front().front()->device();
  for (const GradientBatch& grads : batches) {
    visit_dtype<ComputeFloats>(grads.front()->dtype, [&]<class T>() {
      parts.push_back(joint_norm<T>(op, grads).to(device));
    });
  }

  Tensor<double> norm = parts.size() == 1
                            ? parts.front()
                            : reduce<EuclideanNorm>(op, stack(parts), DimSet::all(1), false);
  for (const GradientBatch& grads : batches) {
    visit_dtype<ComputeFloats>(grads.front()->dtype,
                               [&]<class T>() { limit_norm<T>(op, grads, norm, max_norm); });
  }
  for (std::size_t i = 0; i < wide.size(); ++i) {
    if (wide[i].dtype() != distinct[i].dtype())
      round_into(op, *handle_of(distinct[i]), *handle_of(wide[i]));
  }
  return norm;
}

template <std::same_as<AnyTensor> Gradient>
void clip_values(const std::vector<Gradient>& grads, double limit) {
  check_not_negative("clip_grad_value_", "the limit", limit);

  const NoGrad no_grad;
  for (const Gradient& grad : grads) {
    visit_dtype<FloatTypes>(grad.dtype(), [&]<class T>() {
      clamp_(grad.template as<T>(), static_cast<compute_t<T>>(-limit),
             static_cast<compute_t<T>>(limit));
    });
  }
}

DEVSEL_INSTANTIATE(clip_norm<AnyTensor>);
DEVSEL_INSTANTIATE(clip_values<AnyTensor>);

}  // namespace devsel::detail

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/nn/clip/cuda.cuh>
#endif
