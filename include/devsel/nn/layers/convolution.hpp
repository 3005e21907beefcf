#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <devsel/nn/init.hpp>
#include <devsel/nn/module/module.hpp>
#include <devsel/ops/convolution/convolution.hpp>
#include <devsel/ops/shape/pad.hpp>

namespace devsel {
namespace detail {

template <class Size>
struct ConvLayerOptionsFor {
  ByNameOnly by_name_only = {};
  Size stride = 1;
  ConvolutionPadding<Size> padding = 0;  ///< Zeros on both sides, or "valid" or "same".
  Size dilation = 1;
  std::int64_t groups = 1;
  bool bias = true;
  PadMode padding_mode = PadMode::zeros;
};

/// The parameters of a convolution or a transposed convolution.
template <class Derived, class T>
struct ConvParameters : nn::Module<Derived> {  // NOLINT(bugprone-crtp-constructor-accessibility)
  Tensor<T> weight;
  Tensor<T> bias;  ///< [out_channels], or undefined.

  void members(nn::Members& members) override {
    members.parameter("weight", weight);
    members.parameter("bias", bias);
  }

 protected:
  /// The weight gets the shape [filters, channels], followed by the kernel's.
  template <class Size>
  void initialise(const char* name, std::int64_t filters, std::int64_t channels, Size kernel_size,
                  std::int64_t out_channels, bool has_bias) {
    Shape filter{channels};
    for (int d = 0; d < Size::rank; ++d) filter.push_back(kernel_size[d]);
    weight = fan_in_parameter<T>(name, filter.with(0, filters), filter.numel());
    if (has_bias) bias = fan_in_parameter<T>(name, {out_channels}, filter.numel());
  }
};

/// Its weight is [out_channels, in_channels / groups], followed by the kernel's size.
template <class Derived, class T, class Size>
struct ConvLayer : ConvParameters<Derived, T> {
  ConvolutionOptionsFor<Size> options;
  PadMode padding_mode;

  Tensor<T> forward(const Tensor<T>& x) const {
    if (padding_mode == PadMode::zeros) return convolution(x, this->weight, this->bias, options);

    std::vector<Integer> amounts;
    for (int d = Size::rank - 1; d >= 0; --d) {
      const std::int64_t reach = options.dilation[d] * (this->weight.size(d + 2) - 1);
      const std::int64_t both = options.padding.is_same() ? reach : 2 * options.padding[d];
      amounts.insert(amounts.end(), {both / 2, both - (both / 2)});
    }
    ConvolutionOptionsFor<Size> unpadded = options;
    unpadded.padding = 0;
    return convolution(pad(x, amounts, {padding_mode}), this->weight, this->bias, unpadded);
  }

  std::string extra_repr() const override {
    const Shape shape = this->weight.shape();
    std::string text = fmt::format("{}, {}, kernel_size={}, stride={}", shape[1] * options.groups,
                                   shape[0], trailing_size<Size>(shape), options.stride);
    if (options.padding.is_named() || options.padding != 0) {
      text += fmt::format(", padding={}", options.padding);
    }
    if (options.dilation != 1) text += fmt::format(", dilation={}", options.dilation);
    if (options.groups != 1) text += fmt::format(", groups={}", options.groups);
    if (!this->bias.defined()) text += ", bias=False";

    constexpr const char* modes[] = {"zeros", "reflect", "replicate", "circular"};
    if (padding_mode != PadMode::zeros)
      text += fmt::format(", padding_mode={}", modes[static_cast<int>(padding_mode)]);
    return text;
  }

 private:
  friend Derived;

  ConvLayer(const char* name, std::int64_t in_channels, std::int64_t out_channels, Size kernel_size,
            const ConvLayerOptionsFor<Size>& settings)
      : options{.stride = settings.stride,
                .padding = settings.padding,
                .dilation = settings.dilation,
                .groups = settings.groups},
        padding_mode{settings.padding_mode} {
    check_windows(name, window_settings(kernel_size, options));
    check_groups(name, "input", in_channels, options.groups);
    check_groups(name, "output", out_channels, options.groups);
    this->initialise(name, out_channels, in_channels / options.groups, kernel_size, out_channels,
                     settings.bias);
  }
};

}  // namespace detail

namespace nn {

using Conv1dOptions = detail::ConvLayerOptionsFor<Size1d>;
using Conv2dOptions = detail::ConvLayerOptionsFor<Size2d>;
using Conv3dOptions = detail::ConvLayerOptionsFor<Size3d>;

/// A 1-D convolution of [N, in_channels, L] or [in_channels, L].
template <FloatingPoint T = float>
struct Conv1d : detail::ConvLayer<Conv1d<T>, T, Size1d> {
  Conv1d(detail::Integer in_channels, detail::Integer out_channels, Size1d kernel_size,
         const Conv1dOptions& settings = {})
      : Conv1d::ConvLayer{"Conv1d", in_channels, out_channels, kernel_size, settings} {}
};

/// A 2-D convolution of [N, in_channels, H, W] or [in_channels, H, W].
template <FloatingPoint T = float>
struct Conv2d : detail::ConvLayer<Conv2d<T>, T, Size2d> {
  Conv2d(detail::Integer in_channels, detail::Integer out_channels, Size2d kernel_size,
         const Conv2dOptions& settings = {})
      : Conv2d::ConvLayer{"Conv2d", in_channels, out_channels, kernel_size, settings} {}
};

/// A 3-D convolution of [N, in_channels, D, H, W] or [in_channels, D, H, W].
template <FloatingPoint T = float>
struct Conv3d : detail::ConvLayer<Conv3d<T>, T, Size3d> {
  Conv3d(detail::Integer in_channels, detail::Integer out_channels, Size3d kernel_size,
         const Conv3dOptions& settings = {})
      : Conv3d::ConvLayer{"Conv3d", in_channels, out_channels, kernel_size, settings} {}
};

}  // namespace nn
}  // namespace devsel
