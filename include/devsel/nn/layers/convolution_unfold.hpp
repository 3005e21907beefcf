#pragma once

#include <string>

#include <devsel/nn/module/module.hpp>
#include <devsel/nn/module/repr.hpp>
#include <devsel/ops/convolution/unfold.hpp>

// These are templates only so that a program which does not use them does not compile them.

namespace devsel {
namespace detail {

template <class Size>
std::string fold_repr(Size kernel_size, const FoldOptions& options) {
  return fmt::format("kernel_size={}, dilation={}, padding={}, stride={}", python_size(kernel_size),
                     python_size(options.dilation), python_size(options.padding),
                     python_size(options.stride));
}

template <class Size>
struct UnfoldLayer : nn::Module<UnfoldLayer<Size>> {
  Size kernel_size;
  FoldOptions options;

  explicit UnfoldLayer(Size size, const FoldOptions& settings = {})
      : kernel_size{size}, options{settings} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return devsel::unfold(x, kernel_size, options);
  }

  std::string type_name() const override { return "Unfold"; }
  std::string extra_repr() const override { return fold_repr(kernel_size, options); }
};

template <class Size>
struct FoldLayer : nn::Module<FoldLayer<Size>> {
  Size output_size;
  Size kernel_size;
  FoldOptions options;

  FoldLayer(Size output, Size kernel, const FoldOptions& settings = {})
      : output_size{output}, kernel_size{kernel}, options{settings} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return devsel::fold(x, output_size, kernel_size, options);
  }

  std::string type_name() const override { return "Fold"; }

  std::string extra_repr() const override {
    return "output_size=" + python_size(output_size) + ", " + fold_repr(kernel_size, options);
  }
};

}  // namespace detail

namespace nn {

using Unfold = detail::UnfoldLayer<Size2d>;
using Fold = detail::FoldLayer<Size2d>;

}  // namespace nn
}  // namespace devsel
