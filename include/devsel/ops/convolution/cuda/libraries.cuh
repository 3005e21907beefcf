#pragma once

#include <cstdint>

#include <devsel/backend/cuda/kernels/gemm.cuh>
#include <devsel/ops/convolution/cuda/cudnn.cuh>

namespace devsel::detail::gpu {

/// The libraries add to the output, so that a half-precision result is rounded only once.
inline void write_bias(const AnyConvolution& call, const CudaTarget& target) {
  if (call.bias == nullptr) return;
  const ConvolutionPlan& plan = call.plan;
  const Shape shape = call.pass == AnyConvolution::Pass::forward
                          ? Shape{plan.batch, plan.out_channels, plan.windows.outputs()}
                          : Shape{plan.batch, plan.in_channels, plan.windows.inputs()};
  copy_to_contiguous(call.out, shape, call.bias, Layout::contiguous(Shape{shape[1], 1}),
                     element_size(call.dtype), target);
}

/// Whether each image is a matrix that the weights multiply. Their own gradient sums over the
/// images, and so is no batch of products.
inline bool is_plain_product(const AnyConvolution& call) {
  const auto is_pointwise = [](const SlidingAxis& axis) {
    return axis.kernel == 1 && axis.stride == 1 && axis.padding == 0 && axis.outputs == axis.inputs;
  };
  const ConvolutionPlan& plan = call.plan;
  return is_pointwise(plan.windows.rows) && is_pointwise(plan.windows.columns) &&
         plan.groups == 1 && call.pass != AnyConvolution::Pass::weight_gradient;
}

/// Like Gemm, for any type.
template <class T>
struct ImageProducts {
  std::int64_t batch;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  Matrices<T> a;
  Matrices<T> b;
  const void* bias;
  void* out;
};

/// T is the element type, or uint16 for half precision.
template <class T>
bool try_plain_product(const AnyConvolution& call, bool may_use_tf32, const CudaTarget& target) {
  if (call.dtype == DType::bfloat16 && major_version(target.gpu.index()) < 8) return false;

  const ConvolutionPlan& plan = call.plan;
  const bool is_forward = call.pass == AnyConvolution::Pass::forward;
  const std::int64_t depth = is_forward ? plan.in_channels : plan.out_channels;
  const std::int64_t area = plan.windows.outputs();
  const std::int64_t height = is_forward ? plan.out_channels : plan.in_channels;
  const Matrices<T> weights{static_cast<const T*>(call.second), 0,
                            is_forward ? plan.in_channels : 1, is_forward ? 1 : plan.in_channels};
  const Matrices<T> images{static_cast<const T*>(call.first), depth * area, area, 1};
  const ImageProducts<T> gemm{plan.batch, height, area, depth, weights, images, nullptr, call.out};

  return retry_after_emptying_cache(target, [&] {
    write_bias(call, target);
    return try_cublas<T>(gemm, {call.dtype, call.dtype, call.bias != nullptr, may_use_tf32},
                         target);
  });
}

/// Returns false if neither cuBLAS nor cuDNN takes the case.
template <class T>
bool try_libraries(const AnyConvolution& call, const CudaTarget& target) {
  const bool may_use_tf32 = allows_tf32() || call.plan.has_rounded_operands;
  return (is_plain_product(call) && try_plain_product<T>(call, may_use_tf32, target)) ||
         try_cudnn(call, may_use_tf32, target, [&] { write_bias(call, target); });
}

}  // namespace devsel::detail::gpu
