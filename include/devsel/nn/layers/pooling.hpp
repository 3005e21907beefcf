#pragma once

#include <string>

#include <devsel/nn/module/module.hpp>
#include <devsel/nn/module/repr.hpp>
#include <devsel/ops/pooling/pooling.hpp>

namespace devsel {
namespace detail {

inline std::string pooling_repr(Size2d kernel_size, const PoolStride& stride, Size2d padding) {
  return fmt::format("kernel_size={}, stride={}, padding={}", python_size(kernel_size),
                     python_size(stride.value_or(kernel_size)), python_size(padding));
}

}  // namespace detail

namespace nn {

struct MaxPool2d : Module<MaxPool2d> {
  Size2d kernel_size;
  MaxPoolOptions options;

  explicit MaxPool2d(Size2d size, const MaxPoolOptions& settings = {})
      : kernel_size{size}, options{settings} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return max_pool2d(x, kernel_size, options);
  }

  std::string extra_repr() const override {
    return fmt::format("{}, dilation={}, ceil_mode={}",
                       detail::pooling_repr(kernel_size, options.stride, options.padding),
                       detail::python_size(options.dilation),
                       detail::python_bool(options.ceil_mode));
  }
};

struct AvgPool2d : Module<AvgPool2d> {
  Size2d kernel_size;
  AvgPoolOptions options;

  explicit AvgPool2d(Size2d size, const AvgPoolOptions& settings = {})
      : kernel_size{size}, options{settings} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return avg_pool2d(x, kernel_size, options);
  }

  std::string extra_repr() const override {
    return detail::pooling_repr(kernel_size, options.stride, options.padding);
  }
};

struct AdaptiveAvgPool2d : Module<AdaptiveAvgPool2d> {
  Size2d output_size;

  explicit AdaptiveAvgPool2d(Size2d size) : output_size{size} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return adaptive_avg_pool2d(x, output_size);
  }

  std::string extra_repr() const override {
    return "output_size=" + detail::python_size(output_size);
  }
};

}  // namespace nn
}  // namespace devsel
