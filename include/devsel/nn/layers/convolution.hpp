#pragma once

#include <concepts>
#include <cstdint>
#include <string>

#include <devsel/nn/init.hpp>
#include <devsel/nn/module/module.hpp>
#include <devsel/ops/convolution/convolution.hpp>

namespace devsel::nn {

struct Conv2dOptions {
  detail::ByNameOnly by_name_only = {};
  Size2d stride = 1;
  Size2d padding = 0;
  Size2d dilation = 1;
  std::int64_t groups = 1;
  bool bias = true;
};

/// A 2-D convolution of [N, in_channels, H, W] or [in_channels, H, W].
template <FloatingPoint T = float>
struct Conv2d : Module<Conv2d<T>> {
  Tensor<T> weight;  ///< [out_channels, in_channels / groups, kernel height, kernel width]
  Tensor<T> bias;    ///< [out_channels], or undefined.
  ConvolutionOptions options;

  Conv2d(detail::Integer in_channels, detail::Integer out_channels, Size2d kernel_size,
         const Conv2dOptions& settings = {})
      : options{.stride = settings.stride,
                .padding = settings.padding,
                .dilation = settings.dilation,
                .groups = settings.groups} {
    const detail::WindowSettings window{kernel_size, options.stride, options.padding,
                                        options.dilation};
    window.check("Conv2d");
    detail::check_groups("Conv2d", "input", in_channels, options.groups);
    detail::check_groups("Conv2d", "output", out_channels, options.groups);

    const Shape filter{in_channels / options.groups, kernel_size.height, kernel_size.width};
    weight = detail::fan_in_parameter<T>("Conv2d", filter.with(0, out_channels), filter.numel());
    if (settings.bias) bias = detail::fan_in_parameter<T>("Conv2d", {out_channels}, filter.numel());
  }

  Tensor<T> forward(const Tensor<T>& x) const { return conv2d(x, weight, bias, options); }

  void members(Members& members) override {
    members.parameter("weight", weight);
    members.parameter("bias", bias);
  }

  std::string extra_repr() const override {
    std::string text =
        fmt::format("{}, {}, kernel_size={}, stride={}", weight.size(1) * options.groups,
                    weight.size(0), Size2d{weight.size(2), weight.size(3)}, options.stride);
    if (options.padding != 0) text += fmt::format(", padding={}", options.padding);
    if (options.dilation != 1) text += fmt::format(", dilation={}", options.dilation);
    if (options.groups != 1) text += fmt::format(", groups={}", options.groups);
    if (!bias.defined()) text += ", bias=False";
    return text;
  }
};

}  // namespace devsel::nn
