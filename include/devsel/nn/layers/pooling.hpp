#pragma once

#include <cstdint>
#include <string>

#include <devsel/nn/module/module.hpp>
#include <devsel/nn/module/repr.hpp>
#include <devsel/ops/pooling/average.hpp>
#include <devsel/ops/pooling/maximum.hpp>
#include <devsel/ops/pooling/unpool.hpp>

// An option cannot change a function's return type, so `forward_with_indices` stands for PyTorch's
// `return_indices`.

namespace devsel {
namespace detail {

/// PyTorch prints some layers' sizes as they were given, and those of others always as tuples.
template <class Size, class Options>
std::string pooling_repr(Size kernel_size, const Options& options, bool as_tuples) {
  const auto text = [=](Size size) { return as_tuples ? size.str() : python_size(size); };
  return fmt::format("kernel_size={}, stride={}, padding={}", text(kernel_size),
                     text(options.stride.value_or(kernel_size)), text(options.padding));
}

template <class Size>
struct MaxPoolLayer : nn::Module<MaxPoolLayer<Size>> {
  Size kernel_size;
  MaxPoolOptionsFor<Size> options;

  explicit MaxPoolLayer(Size size, const MaxPoolOptionsFor<Size>& settings = {})
      : kernel_size{size}, options{settings} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return max_pool(x, kernel_size, options, false).values;
  }

  template <class T>
  ValuesAndIndices<T> forward_with_indices(const Tensor<T>& x) const {
    return max_pool(x, kernel_size, options, true);
  }

  std::string type_name() const override { return fmt::format("MaxPool{}d", Size::rank); }

  std::string extra_repr() const override {
    return fmt::format("{}, dilation={}, ceil_mode={}", pooling_repr(kernel_size, options, false),
                       python_size(options.dilation), python_bool(options.ceil_mode));
  }
};

template <class Size>
struct AvgPoolLayer : nn::Module<AvgPoolLayer<Size>> {
  Size kernel_size;
  AvgPoolOptionsFor<Size> options;

  explicit AvgPoolLayer(Size size, const AvgPoolOptionsFor<Size>& settings = {})
      : kernel_size{size}, options{settings} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return avg_pool(x, kernel_size, options);
  }

  std::string type_name() const override { return fmt::format("AvgPool{}d", Size::rank); }

  std::string extra_repr() const override {
    return pooling_repr(kernel_size, options, Size::rank == 1);
  }
};

template <class Size>
struct AdaptiveMaxPoolLayer : nn::Module<AdaptiveMaxPoolLayer<Size>> {
  Size output_size;

  explicit AdaptiveMaxPoolLayer(Size size) : output_size{size} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return adaptive_max_pool(x, output_size, false).values;
  }

  template <class T>
  ValuesAndIndices<T> forward_with_indices(const Tensor<T>& x) const {
    return adaptive_max_pool(x, output_size, true);
  }

  std::string type_name() const override { return fmt::format("AdaptiveMaxPool{}d", Size::rank); }
  std::string extra_repr() const override { return "output_size=" + python_size(output_size); }
};

template <class Size>
struct AdaptiveAvgPoolLayer : nn::Module<AdaptiveAvgPoolLayer<Size>> {
  Size output_size;

  explicit AdaptiveAvgPoolLayer(Size size) : output_size{size} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return adaptive_avg_pool(x, output_size);
  }

  std::string type_name() const override { return fmt::format("AdaptiveAvgPool{}d", Size::rank); }
  std::string extra_repr() const override { return "output_size=" + python_size(output_size); }
};

template <class Size>
struct MaxUnpoolLayer : nn::Module<MaxUnpoolLayer<Size>> {
  Size kernel_size;
  MaxUnpoolOptionsFor<Size> options;

  explicit MaxUnpoolLayer(Size size, const MaxUnpoolOptionsFor<Size>& settings = {})
      : kernel_size{size}, options{settings} {}

  /// `output_size` is the result's last sizes, or its shape.
  template <class T>
  Tensor<T> forward(const Tensor<T>& x, const Tensor<std::int64_t>& indices,
                    const Shape& output_size = {}) const {
    MaxUnpoolOptionsFor<Size> fitted = options;
    if (!output_size.empty()) fitted.output_size = output_size;
    return max_unpool(x, indices, kernel_size, fitted);
  }

  std::string type_name() const override { return fmt::format("MaxUnpool{}d", Size::rank); }
  std::string extra_repr() const override { return pooling_repr(kernel_size, options, true); }
};

}  // namespace detail

namespace nn {

using MaxPool1d = detail::MaxPoolLayer<Size1d>;
using MaxPool2d = detail::MaxPoolLayer<Size2d>;
using MaxPool3d = detail::MaxPoolLayer<Size3d>;

using AvgPool1d = detail::AvgPoolLayer<Size1d>;
using AvgPool2d = detail::AvgPoolLayer<Size2d>;
using AvgPool3d = detail::AvgPoolLayer<Size3d>;

using AdaptiveMaxPool1d = detail::AdaptiveMaxPoolLayer<Size1d>;
using AdaptiveMaxPool2d = detail::AdaptiveMaxPoolLayer<Size2d>;
using AdaptiveMaxPool3d = detail::AdaptiveMaxPoolLayer<Size3d>;

using AdaptiveAvgPool1d = detail::AdaptiveAvgPoolLayer<Size1d>;
using AdaptiveAvgPool2d = detail::AdaptiveAvgPoolLayer<Size2d>;
using AdaptiveAvgPool3d = detail::AdaptiveAvgPoolLayer<Size3d>;

using MaxUnpool1d = detail::MaxUnpoolLayer<Size1d>;
using MaxUnpool2d = detail::MaxUnpoolLayer<Size2d>;
using MaxUnpool3d = detail::MaxUnpoolLayer<Size3d>;

}  // namespace nn
}  // namespace devsel
