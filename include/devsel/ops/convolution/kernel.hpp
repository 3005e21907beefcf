#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/gemm.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/backend/common/window.hpp>

// A convolution is a matrix product for each group of channels, once its input is unfolded into
// patches (im2col): a matrix with a row for each tap (position in the kernel) of each channel, and
// a column for each window.

namespace devsel::detail {

/// The sizes of a convolution, and its three products. Every operand is contiguous.
struct ConvolutionPlan {
  std::int64_t batch;
  std::int64_t in_channels;
  std::int64_t out_channels;
  std::int64_t groups;
  SlidingWindows windows;

  /// A GPU processes as many images at once as fit in this many elements of scratch memory, and at
  /// least one.
  std::int64_t scratch_limit = std::int64_t{1} << 24;

  /// Whether float operands have been rounded to half precision, so that TF32 holds them exactly.
  bool has_rounded_operands = false;

  DEVSEL_HOST_DEVICE std::int64_t taps() const {
    return windows.rows.kernel * windows.columns.kernel;
  }

  // The number of elements in one image's input, patches and output.
  std::int64_t input_size() const { return in_channels * windows.inputs(); }
  std::int64_t patches_size() const { return in_channels * taps() * windows.outputs(); }
  std::int64_t output_size() const { return out_channels * windows.outputs(); }

  std::int64_t group_channels() const { return in_channels / groups; }
  std::int64_t group_filters() const { return out_channels / groups; }
  std::int64_t group_depth() const { return group_channels() * taps(); }
  std::int64_t weight_size() const { return out_channels * group_depth(); }

  /// out[out_channels, images, windows] = weight x patches.
  template <class T>
  Gemm<T> output_product(T* out, const T* weight, const T* patches, std::int64_t images) const {
    const std::int64_t columns = images * windows.outputs();
    return {.batch = groups,
            .m = group_filters(),
            .n = columns,
            .k = group_depth(),
            .a = matrices(weight, group_filters(), group_depth()),
            .b = matrices(patches, group_depth(), columns),
            .bias = nullptr,
            .out = out};
  }

  /// The gradient of the patches, from grad[out_channels, images, windows].
  template <class T>
  Gemm<T> patches_product(T* out, const T* weight, const T* grad, std::int64_t images) const {
    const std::int64_t columns = images * windows.outputs();
    return {.batch = groups,
            .m = group_depth(),
            .n = columns,
            .k = group_filters(),
            .a = transposes(weight, group_filters(), group_depth()),
            .b = matrices(grad, group_filters(), columns),
            .bias = nullptr,
            .out = out};
  }

  /// What these images add to the gradient of the weight.
  template <class T>
  Gemm<T> weight_product(T* out, const T* grad, const T* patches, std::int64_t images) const {
    const std::int64_t columns = images * windows.outputs();
    return {.batch = groups,
            .m = group_filters(),
            .n = group_depth(),
            .k = columns,
            .a = matrices(grad, group_filters(), columns),
            .b = transposes(patches, group_depth(), columns),
            .bias = nullptr,
            .out = out};
  }

 private:
  template <class T>
  static Matrices<T> matrices(const T* data, std::int64_t rows, std::int64_t columns) {
    return {data, rows * columns, columns, 1};
  }

  template <class T>
  static Matrices<T> transposes(const T* data, std::int64_t rows, std::int64_t columns) {
    return {data, rows * columns, 1, columns};
  }
};

template <FloatingPoint T>
struct Convolve {
  T* out;
  const T* in;
  const T* weight;
  ConvolutionPlan plan;
  const T* bias = nullptr;
};

/// It is also the forward pass of a transposed convolution, which is what may have a bias.
template <FloatingPoint T>
struct ConvolveInputGradient {
  T* out;
  const T* grad;
  const T* weight;
  ConvolutionPlan plan;
  const T* bias = nullptr;  ///< One for each of the plan's input channels.
};

/// The batch must not be empty.
template <FloatingPoint T>
struct ConvolveWeightGradient {
  T* out;
  const T* grad;
  const T* in;
  ConvolutionPlan plan;
};

template <class T>
std::int64_t result_size(const Convolve<T>& kernel) {
  return kernel.plan.batch * kernel.plan.output_size();
}

template <class T>
std::int64_t result_size(const ConvolveInputGradient<T>& kernel) {
  return kernel.plan.batch * kernel.plan.input_size();
}

template <class T>
std::int64_t result_size(const ConvolveWeightGradient<T>& kernel) {
  return kernel.plan.weight_size();
}

/// Any of those three, of any type. It is a kernel of its own for half precision on a GPU.
struct AnyConvolution : GpuOnly {
  enum class Pass : std::uint8_t { forward, input_gradient, weight_gradient };

  Pass pass;
  DType dtype;
  void* out;
  const void* first;  ///< The operands, in the order of the typed kernel.
  const void* second;
  const void* bias;
  ConvolutionPlan plan;
};

template <class T>
AnyConvolution untyped(const Convolve<T>& k) {
  return {{}, AnyConvolution::Pass::forward, dtype_of<T>, k.out, k.in, k.weight, k.bias, k.plan};
}

template <class T>
AnyConvolution untyped(const ConvolveInputGradient<T>& k) {
  return {{},    AnyConvolution::Pass::input_gradient, dtype_of<T>, k.out, k.grad, k.weight, k.bias,
          k.plan};
}

template <class T>
AnyConvolution untyped(const ConvolveWeightGradient<T>& k) {
  return {{},    AnyConvolution::Pass::weight_gradient, dtype_of<T>, k.out, k.grad, k.in, nullptr,
          k.plan};
}

/// im2col: copies planes into patches[planes, taps, windows].
template <FloatingPoint T>
struct UnfoldPatches {
  T* out;
  const T* in;
  ConvolutionPlan plan;  ///< Of one image, with a channel for each plane.
};

/// col2im: sets each pixel to the sum of its entries in the patches.
template <FloatingPoint T>
struct FoldPatches {
  T* out;
  const T* in;
  ConvolutionPlan plan;  ///< As for UnfoldPatches.
};

using ConvolutionKernels = Concat<
    TypedOps<Convolve, ConvolveInputGradient, ConvolveWeightGradient, UnfoldPatches, FoldPatches>,
    TypeList<UntypedOp<AnyConvolution>>>;

}  // namespace devsel::detail
