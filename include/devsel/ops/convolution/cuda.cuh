#pragma once

#include <array>
#include <concepts>
#include <cstdint>

#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/backend/cuda/launch/widen.cuh>
#include <devsel/ops/convolution/cuda/chunks.cuh>
#include <devsel/ops/convolution/cuda/libraries.cuh>

namespace devsel::detail {
namespace gpu {

template <std::same_as<float> T>
__global__ void __launch_bounds__(block_size)
    convert_kernel(void* out, DType to, const void* in, DType from, std::int64_t count) {
  for (const std::int64_t i : grid_stride(count))
    store_narrowed(out, to, i, load_widened<T, 1>(in, from, i));
}

/// Half precision, through float copies. The sizes are those of the operands and the bias.
template <class Kernel>
void convolve_widened(const AnyConvolution& call, const std::array<std::int64_t, 3>& sizes,
                      const CudaTarget& target) {
  const auto widened = [&](const void* data, std::int64_t count) {
    Scratch<float> copy{count, target};
    launch(convert_kernel<float>, count, target, copy.data(), DType::float32, data, call.dtype,
           count);
    return copy;
  };
  const Scratch<float> first = widened(call.first, sizes[0]);
  const Scratch<float> second = widened(call.second, sizes[1]);
  const Scratch<float> bias = widened(call.bias, call.bias != nullptr ? sizes[2] : 0);

  Kernel kernel{nullptr, first.data(), second.data(), call.plan};
  const std::int64_t count = result_size(kernel);
  const Scratch<float> out{count, target};
  kernel.out = out.data();
  if constexpr (!std::same_as<Kernel, ConvolveWeightGradient<float>>)
    kernel.bias = call.bias != nullptr ? bias.data() : nullptr;
  convolve_in_chunks(kernel, target);
  launch(convert_kernel<float>, count, target, call.out, call.dtype, out.data(), DType::float32,
         count);
}

}  // namespace gpu

template <class Kernel>
concept TypedConvolution = requires(const Kernel& kernel) { untyped(kernel); };

template <TypedConvolution Kernel>
void run_on_cuda(const Kernel& kernel, const CudaTarget& target) {
  if (gpu::try_libraries<std::remove_pointer_t<decltype(kernel.out)>>(untyped(kernel), target))
    return;
  target.note(Provider::built_in);
  gpu::convolve_in_chunks(kernel, target);
}

template <std::same_as<AnyConvolution> Call>
void run_on_cuda(const Call& call, const CudaTarget& target) {
  if (gpu::try_libraries<std::uint16_t>(call, target)) return;
  target.note(Provider::built_in);
  const ConvolutionPlan& plan = call.plan;
  const std::int64_t inputs = plan.batch * plan.input_size();
  const std::int64_t outputs = plan.batch * plan.output_size();
  switch (call.pass) {
    case AnyConvolution::Pass::forward:
      return gpu::convolve_widened<Convolve<float>>(
          call, {inputs, plan.weight_size(), plan.out_channels}, target);
    case AnyConvolution::Pass::input_gradient:
      return gpu::convolve_widened<ConvolveInputGradient<float>>(
          call, {outputs, plan.weight_size(), plan.in_channels}, target);
    case AnyConvolution::Pass::weight_gradient:
      return gpu::convolve_widened<ConvolveWeightGradient<float>>(call, {outputs, inputs, 0},
                                                                  target);
  }
}

template <class T>
void run_on_cuda(const UnfoldPatches<T>& kernel, const CudaTarget& target) {
  const std::int64_t windows = kernel.plan.in_channels * kernel.plan.windows.outputs();
  gpu::launch(gpu::unfold_kernel<T>, windows, target, kernel.out, kernel.in, kernel.plan,
              kernel.plan.batch);
}

template <class T>
void run_on_cuda(const FoldPatches<T>& kernel, const CudaTarget& target) {
  gpu::launch(gpu::fold_kernel<T>, kernel.plan.input_size(), target, kernel.out, kernel.in, nullptr,
              kernel.plan, kernel.plan.batch);
}

template void compile_cuda_kernels<ConvolutionKernels>();

}  // namespace devsel::detail
