#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include <devsel/graph/aten/resampling.hpp>
#include <devsel/graph/aten/windows.hpp>
#include <devsel/ops/convolution/convolution.hpp>
#include <devsel/ops/convolution/transposed.hpp>
#include <devsel/ops/convolution/unfold.hpp>
#include <devsel/ops/pooling/average.hpp>
#include <devsel/ops/pooling/maximum.hpp>

namespace devsel::detail::graph::aten {

/// The one of `choices` that is for Size's number of axes.
template <class Size, class... Choices>
auto for_rank(Choices... choices) {
  return std::get<Size::rank - 1>(std::tuple{choices...});
}

/// A signature in which "{0}" stands for the number of axes.
template <class Size>
std::string ranked(std::string_view signature) {
  return fmt::format(fmt::runtime(signature), Size::rank);
}

template <class Size, class T>
Tensor<T> convolved(In<T> x, In<T> weight, In<T> bias, Size stride, const Value& padding,
                    Size dilation, Int groups) {
  const auto* name = padding.get_if<std::string>();
  using Padding = ConvolutionPadding<Size>;
  const ConvolutionOptionsFor<Size> options{
      .stride = stride,
      .padding = name != nullptr ? Padding{*name} : Padding{read<Size>(padding)},
      .dilation = dilation,
      .groups = groups};
  return for_rank<Size>(&conv1d<T>, &conv2d<T>, &conv3d<T>)(x, weight, bias, options);
}

template <class Size, class T>
Tensor<T> convolved_back(In<T> x, In<T> weight, In<T> bias, Size stride, Size padding,
                         Size output_padding, Int groups, Size dilation) {
  const TransposedOptionsFor<Size> options{.stride = stride,
                                           .padding = padding,
                                           .output_padding = output_padding,
                                           .groups = groups,
                                           .dilation = dilation};
  return for_rank<Size>(&conv_transpose1d<T>, &conv_transpose2d<T>, &conv_transpose3d<T>)(
      x, weight, bias, options);
}

/// Core ATen's one op for every convolution.
template <class Size, class T>
Tensor<T> any_convolution(In<T> x, In<T> weight, In<T> bias, const Value& stride,
                          const Value& padding, const Value& dilation, bool is_transposed,
                          const Value& output_padding, Int groups) {
  if (!is_transposed)
    return convolved(x, weight, bias, read<Size>(stride), padding, read<Size>(dilation), groups);
  return convolved_back(x, weight, bias, read<Size>(stride), read<Size>(padding),
                        read<Size>(output_padding), groups, read<Size>(dilation));
}

/// A pool's stride, for which an empty list means the kernel's size.
template <class Size>
Size pool_stride(const Value& stride, Size kernel) {
  return read<Shape>(stride).empty() ? kernel : read<Size>(stride);
}

template <class Size>
void add_convolutions(Table& table) {
  table.add(
      ranked<Size>("conv{0}d(input, weight, bias=None, stride=1, padding=0, dilation=1, groups=1)"),
      []<class T>(In<T> x, In<T> weight, In<T> bias, Size stride, const Value& padding,
                  Size dilation, Int groups) {
        return convolved(x, weight, bias, stride, padding, dilation, groups);
      });
  table.add(ranked<Size>("conv_transpose{0}d(input, weight, bias=None, stride=1, padding=0, "
                         "output_padding=0, groups=1, dilation=1)"),
            []<class T>(In<T> x, In<T> weight, In<T> bias, Size stride, Size padding, Size extra,
                        Int groups, Size dilation) {
              return convolved_back(x, weight, bias, stride, padding, extra, groups, dilation);
            });
}

template <class Size>
void add_pools(Table& table) {
  using Options = MaxPoolOptionsFor<Size>;
  table.add(
      ranked<Size>(
          "max_pool{0}d(self, kernel_size, stride=[], padding=0, dilation=1, ceil_mode=False)"),
      []<class T>(In<T> x, Size kernel, const Value& stride, Size padding, Size dilation,
                  bool ceil_mode) {
        const auto pool = for_rank<Size>(&max_pool1d<T>, &max_pool2d<T>, &max_pool3d<T>);
        return pool(x, kernel,
                    Options{{}, pool_stride(stride, kernel), padding, dilation, ceil_mode});
      });
  table.add(ranked<Size>("max_pool{0}d_with_indices(self, kernel_size, stride=[], padding=0, "
                         "dilation=1, ceil_mode=False)"),
            []<class T>(In<T> x, Size kernel, const Value& stride, Size padding, Size dilation,
                        bool ceil_mode) {
              const auto pool =
                  for_rank<Size>(&max_pool1d_with_indices<T>, &max_pool2d_with_indices<T>,
                                 &max_pool3d_with_indices<T>);
              return pool(x, kernel,
                          Options{{}, pool_stride(stride, kernel), padding, dilation, ceil_mode});
            });
  table.add(ranked<Size>("avg_pool{0}d(self, kernel_size, stride=[], padding=0, ceil_mode=False, "
                         "count_include_pad=True, divisor_override=None)"),
            []<class T>(In<T> x, Size kernel, const Value& stride, Size padding, bool ceil_mode,
                        bool counts_padding, std::optional<Int> divisor) {
              const auto pool = for_rank<Size>(&avg_pool1d<T>, &avg_pool2d<T>, &avg_pool3d<T>);
              return pool(
                  x, kernel,
                  {{}, pool_stride(stride, kernel), padding, ceil_mode, counts_padding, divisor});
            });
  table.add(ranked<Size>(Size::rank == 1
                             ? "adaptive_avg_pool1d(self, output_size)"
                             : "adaptive_avg_pool{0}d|_adaptive_avg_pool{0}d(self, output_size)"),
            []<class T>(In<T> x, Size size) {
              return for_rank<Size>(&adaptive_avg_pool1d<T>, &adaptive_avg_pool2d<T>,
                                    &adaptive_avg_pool3d<T>)(x, size);
            });
  table.add(ranked<Size>("adaptive_max_pool{0}d(self, output_size)"),
            []<class T>(In<T> x, Size size) {
              return for_rank<Size>(&adaptive_max_pool1d_with_indices<T>,
                                    &adaptive_max_pool2d_with_indices<T>,
                                    &adaptive_max_pool3d_with_indices<T>)(x, size);
            });
}

DEVSEL_INLINE void add_windows(Table& table) {
  TypeList<Size1d, Size2d, Size3d>::for_each([&]<class Size>() {
    add_convolutions<Size>(table);
    add_pools<Size>(table);
  });
  add_resampling(table);

  using Setting = const Value&;
  table.add(
      "convolution(input, weight, bias, stride, padding, dilation, transposed, output_padding, "
      "groups)",
      []<class T>(In<T> x, In<T> weight, In<T> bias, Setting stride, Setting padding,
                  Setting dilation, bool is_transposed, Setting extra, Int groups) {
        const std::array ranks{&any_convolution<Size1d, T>, &any_convolution<Size2d, T>,
                               &any_convolution<Size3d, T>};
        const auto convolve = ranks[static_cast<std::size_t>(std::clamp(weight.dim() - 3, 0, 2))];
        return convolve(x, weight, bias, stride, padding, dilation, is_transposed, extra, groups);
      });
  table.add("im2col(self, kernel_size, dilation, padding, stride)",
            []<class T>(In<T> x, Size2d kernel, Size2d dilation, Size2d padding, Size2d stride) {
              return unfold(x, kernel, {{}, dilation, padding, stride});
            });
  table.add("col2im(self, output_size, kernel_size, dilation, padding, stride)",
            []<class T>(In<T> x, Size2d size, Size2d kernel, Size2d dilation, Size2d padding,
                        Size2d stride) {
              return fold(x, size, kernel, {{}, dilation, padding, stride});
            });
}

}  // namespace devsel::detail::graph::aten
