#pragma once

// What convolutions and transposed convolutions share, once their windows are known.

#include <cstdint>

#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/common/window.hpp>
#include <devsel/ops/convolution/cpu.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

/// `channels` says what the weight's first two dimensions hold, for the message.
template <class Size>
void check_weight_rank(const char* op, const Shape& weight, const char* channels) {
  if (weight.dim() == Size::rank + 2) return;
  fail<ShapeError>("{}: expected a weight of shape [{}, {}], but got {}", op, channels,
                   name_for<Size>("k", "kH, kW", "kD, kH, kW"), weight);
}

template <class T>
void check_bias(const char* op, const Tensor<T>& bias, std::int64_t channels, const Shape& weight) {
  if (!bias.defined() || bias.shape() == Shape{channels}) return;
  fail<ShapeError>("{}: a bias of shape {} does not fit a weight of shape {}", op, bias.shape(),
                   weight);
}

/// Throws if the size of one image's patches overflows.
template <class Size>
void check_patches(const char* op, std::int64_t channels, const SlidingAxes& axes) {
  Shape patches{channels};
  for (int d = 0; d < Size::rank; ++d) patches.push_back(axes[d].kernel);
  for (int d = 0; d < Size::rank; ++d) patches.push_back(axes[d].outputs);
  check_shape(op, patches, DType::float64);
}

/// The number of images in a tensor that may lack the batch dimension.
template <class Size>
std::int64_t batch_size(const Shape& shape) {
  return shape.dim() == Size::rank + 2 ? shape[0] : 1;
}

template <class Kernel>
void run_convolution(Launch& launch, Kernel kernel) {
  if constexpr (HalfPrecision<std::remove_pointer_t<decltype(kernel.out)>>) {
    launch.run(untyped(kernel));
  } else {
    kernel.plan.has_rounded_operands = autocast_mode != nullptr;
    launch.run(kernel);
  }
}

/// Whether half precision is computed through float, as a volume's is so that it is rounded once.
template <class Size>
bool convolves_wide(Device device) {
  return Size::rank == 3 || !device.is_cuda();
}

/// Runs a kernel for a gradient. `first` and `second` are its operands, in order.
template <class Kernel, class T>
Tensor<T> convolution_gradient(const char* op, const ConvolutionPlan& plan, const Shape& shape,
                               const Tensor<T>& first, const Tensor<T>& second) {
  if (first.numel() == 0) return zeros<T>(shape, first.device());

  const Tensor<T> a = autocast_operand(op, as_contiguous(op, first));
  const Tensor<T> b = autocast_operand(op, as_contiguous(op, second));
  Tensor<T> out = allocate<T>(op, shape, first.device());
  Launch launch{op, first.device()};
  run_convolution(launch, Kernel{launch.write(out), launch.read(a), launch.read(b), plan});
  return out;
}

/// Sums over each of the last `rank` dimensions, which is one or two. Autograd sums over the batch.
template <class T>
Tensor<T> bias_gradient(const Tensor<T>& grad, int rank) {
  return rank == 1 ? sum(grad, -1) : sum(grad, {-2, -1});
}

/// A volume of [batch, channels, depth, height, width], as a batch of batch * depth images.
template <class T>
Tensor<T> depth_into_batch(const Tensor<T>& volume) {
  return volume.transpose(1, 2).flatten(0, 1);
}

/// The reverse of depth_into_batch, as a contiguous tensor.
template <class T>
Tensor<T> depth_from_batch(const Tensor<T>& images, std::int64_t depth) {
  return images.unflatten(0, {images.size(0) / depth, depth}).transpose(1, 2).contiguous();
}

}  // namespace devsel::detail
