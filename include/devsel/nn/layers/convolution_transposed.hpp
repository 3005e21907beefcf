#pragma once

#include <cstdint>
#include <string>

#include <devsel/nn/layers/convolution.hpp>
#include <devsel/ops/convolution/transposed.hpp>

namespace devsel {
namespace detail {

template <class Size>
struct ConvTransposeLayerOptionsFor {
  ByNameOnly by_name_only = {};
  Size stride = 1;
  Size padding = 0;
  Size output_padding = 0;
  std::int64_t groups = 1;
  bool bias = true;
  Size dilation = 1;
};

/// Its weight is [in_channels, out_channels / groups], followed by the kernel's size.
template <class Derived, class T, class Size>
struct ConvTransposeLayer : ConvParameters<Derived, T> {
  TransposedOptionsFor<Size> options;

  Tensor<T> forward(const Tensor<T>& x) const {
    return transposed_convolution(x, this->weight, this->bias, options);
  }

  /// With the output_padding that gives `output_size`: the result's last sizes, or its shape.
  Tensor<T> forward(const Tensor<T>& x, const Shape& output_size) const {
    TransposedOptionsFor<Size> fitted = options;
    fitted.output_padding = padding_for(x.shape(), output_size);
    return transposed_convolution(x, this->weight, this->bias, fitted);
  }

  std::string extra_repr() const override {
    const Shape shape = this->weight.shape();
    std::string text =
        fmt::format("{}, {}, kernel_size={}, stride={}", shape[0], shape[1] * options.groups,
                    trailing_size<Size>(shape), options.stride);
    if (options.padding != 0) text += fmt::format(", padding={}", options.padding);
    if (options.dilation != 1) text += fmt::format(", dilation={}", options.dilation);
    if (options.output_padding != 0) {
      text += fmt::format(", output_padding={}", options.output_padding);
    }
    if (options.groups != 1) text += fmt::format(", groups={}", options.groups);
    if (!this->bias.defined()) text += ", bias=False";
    return text;
  }

 private:
  friend Derived;

  ConvTransposeLayer(const char* name, std::int64_t in_channels, std::int64_t out_channels,
                     Size kernel_size, const ConvTransposeLayerOptionsFor<Size>& settings)
      : options{.stride = settings.stride,
                .padding = settings.padding,
                .output_padding = settings.output_padding,
                .groups = settings.groups,
                .dilation = settings.dilation},
        name_{name} {
    check_windows(name, window_settings(kernel_size, options));
    check_output_padding(name, options);
    check_groups(name, "input", in_channels, options.groups);
    check_groups(name, "output", out_channels, options.groups);
    this->initialise(name, in_channels, out_channels / options.groups, kernel_size, out_channels,
                     settings.bias);
  }

  Size padding_for(const Shape& input, const Shape& output_size) const {
    const Size wanted = requested_size<Size>(name_, output_size);
    const auto settings = window_settings(trailing_size<Size>(this->weight.shape()), options);

    // With a whole stride added, which keeps the size above 0 whenever some padding would.
    const SlidingAxes beyond = windows_giving(name_, input, settings, options.stride);
    Shape padding;
    for (int d = 0; d < Size::rank; ++d) {
      const std::int64_t least = beyond[d].inputs - options.stride[d];
      if (wanted[d] < least || wanted[d] >= beyond[d].inputs) {
        fail<ShapeError>(
            "{}: output_size {} must have from {} to {} along axis {}, for an input of shape {}",
            name_, wanted, least, beyond[d].inputs - 1, d, input);
      }
      padding.push_back(wanted[d] - least);
    }
    return trailing_size<Size>(padding);
  }

  const char* name_;
};

}  // namespace detail

namespace nn {

using ConvTranspose1dOptions = detail::ConvTransposeLayerOptionsFor<Size1d>;
using ConvTranspose2dOptions = detail::ConvTransposeLayerOptionsFor<Size2d>;
using ConvTranspose3dOptions = detail::ConvTransposeLayerOptionsFor<Size3d>;

/// A 1-D transposed convolution of [N, in_channels, L] or [in_channels, L].
template <FloatingPoint T = float>
struct ConvTranspose1d : detail::ConvTransposeLayer<ConvTranspose1d<T>, T, Size1d> {
  ConvTranspose1d(detail::Integer in_channels, detail::Integer out_channels, Size1d kernel_size,
                  const ConvTranspose1dOptions& settings = {})
      : ConvTranspose1d::ConvTransposeLayer{"ConvTranspose1d", in_channels, out_channels,
                                            kernel_size, settings} {}
};

/// A 2-D transposed convolution of [N, in_channels, H, W] or [in_channels, H, W].
template <FloatingPoint T = float>
struct ConvTranspose2d : detail::ConvTransposeLayer<ConvTranspose2d<T>, T, Size2d> {
  ConvTranspose2d(detail::Integer in_channels, detail::Integer out_channels, Size2d kernel_size,
                  const ConvTranspose2dOptions& settings = {})
      : ConvTranspose2d::ConvTransposeLayer{"ConvTranspose2d", in_channels, out_channels,
                                            kernel_size, settings} {}
};

/// A 3-D transposed convolution of [N, in_channels, D, H, W] or [in_channels, D, H, W].
template <FloatingPoint T = float>
struct ConvTranspose3d : detail::ConvTransposeLayer<ConvTranspose3d<T>, T, Size3d> {
  ConvTranspose3d(detail::Integer in_channels, detail::Integer out_channels, Size3d kernel_size,
                  const ConvTranspose3dOptions& settings = {})
      : ConvTranspose3d::ConvTransposeLayer{"ConvTranspose3d", in_channels, out_channels,
                                            kernel_size, settings} {}
};

}  // namespace nn
}  // namespace devsel
