// Convolution and pooling.

#include "../table.hpp"

namespace opinfo {
namespace {

using ds::Size1d;
using ds::Size2d;
using ds::Size3d;

template <class Size>
Size size_of(const Arguments& in, const char* name) {
  const auto all = in.integers(name);
  if (all.size() == 1) return all[0];
  if constexpr (Size::rank == 2) return {all.at(0), all.at(1)};
  if constexpr (Size::rank == 3) return {all.at(0), all.at(1), all.at(2)};
  in[name].refuse();
}

template <class Size>
ds::detail::ConvolutionOptionsFor<Size> convolution_options(const Arguments& in) {
  using Padding = ds::detail::ConvolutionPadding<Size>;
  const Value& padding = in["padding"];
  return {.stride = size_of<Size>(in, "stride"),
          .padding =
              padding.type == "str" ? Padding(padding.text) : Padding(size_of<Size>(in, "padding")),
          .dilation = size_of<Size>(in, "dilation"),
          .groups = in.integer("groups")};
}

template <class Size>
ds::detail::TransposedOptionsFor<Size> transposed_options(const Arguments& in) {
  return {.stride = size_of<Size>(in, "stride"),
          .padding = size_of<Size>(in, "padding"),
          .output_padding = size_of<Size>(in, "output_padding"),
          .groups = in.integer("groups"),
          .dilation = size_of<Size>(in, "dilation")};
}

ds::FoldOptions fold_options(const Arguments& in) {
  return {.dilation = size_of<Size2d>(in, "dilation"),
          .padding = size_of<Size2d>(in, "padding"),
          .stride = size_of<Size2d>(in, "stride")};
}

void add_convolutions(Table& table) {
  const char* direct = "input, weight, bias=None, stride=1, padding=0, dilation=1, groups=1";
  table.add<Floats>("conv1d", direct, [](auto& in) {
    return ds::conv1d(in.x(), in.tensor("weight"), in.tensor("bias"),
                      convolution_options<Size1d>(in));
  });
  table.add<Floats>("conv2d", direct, [](auto& in) {
    return ds::conv2d(in.x(), in.tensor("weight"), in.tensor("bias"),
                      convolution_options<Size2d>(in));
  });
  table.add<Floats>("conv3d", direct, [](auto& in) {
    return ds::conv3d(in.x(), in.tensor("weight"), in.tensor("bias"),
                      convolution_options<Size3d>(in));
  });

  const char* transposed =
      "input, weight, bias=None, stride=1, padding=0, output_padding=0, groups=1, dilation=1";
  table.add<Floats>("conv_transpose1d", transposed, [](auto& in) {
    return ds::conv_transpose1d(in.x(), in.tensor("weight"), in.tensor("bias"),
                                transposed_options<Size1d>(in));
  });
  table.add<Floats>("conv_transpose2d", transposed, [](auto& in) {
    return ds::conv_transpose2d(in.x(), in.tensor("weight"), in.tensor("bias"),
                                transposed_options<Size2d>(in));
  });
  table.add<Floats>("conv_transpose3d", transposed, [](auto& in) {
    return ds::conv_transpose3d(in.x(), in.tensor("weight"), in.tensor("bias"),
                                transposed_options<Size3d>(in));
  });

  table.add<Floats>("unfold", "input, kernel_size, dilation=1, padding=0, stride=1", [](auto& in) {
    return ds::unfold(in.x(), size_of<Size2d>(in, "kernel_size"), fold_options(in));
  });
  table.add<Floats>("fold", "input, size, kernel_size, dilation=1, padding=0, stride=1",
                    [](auto& in) {
                      return ds::fold(in.x(), size_of<Size2d>(in, "size"),
                                      size_of<Size2d>(in, "kernel_size"), fold_options(in));
                    });
}

/// What the options of every kind of pooling start with.
template <class Size, template <class> class Options>
Options<Size> pool_options(const Arguments& in) {
  Options<Size> options;
  if (!in.integers("stride").empty()) options.stride = size_of<Size>(in, "stride");
  options.padding = size_of<Size>(in, "padding");
  return options;
}

template <class Size>
auto average_options(const Arguments& in) {
  auto options = pool_options<Size, ds::detail::AvgPoolOptionsFor>(in);
  options.ceil_mode = in.flag("ceil_mode");
  options.count_include_pad = in.flag("count_include_pad");
  options.divisor_override = in.optional_integer("divisor_override");
  return options;
}

void add_average_pools(Table& table) {
  const char* fixed =
      "input, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True, "
      "divisor_override=None";
  table.add<Floats>("avg_pool1d", fixed, [](auto& in) {
    return ds::avg_pool1d(in.x(), size_of<Size1d>(in, "kernel_size"), average_options<Size1d>(in));
  });
  table.add<Floats>("avg_pool2d", fixed, [](auto& in) {
    return ds::avg_pool2d(in.x(), size_of<Size2d>(in, "kernel_size"), average_options<Size2d>(in));
  });
  table.add<Floats>("avg_pool3d", fixed, [](auto& in) {
    return ds::avg_pool3d(in.x(), size_of<Size3d>(in, "kernel_size"), average_options<Size3d>(in));
  });

  table.add<Floats>("adaptive_avg_pool1d", "input, output_size", [](auto& in) {
    return ds::adaptive_avg_pool1d(in.x(), size_of<Size1d>(in, "output_size"));
  });
  table.add<Floats>("adaptive_avg_pool2d", "input, output_size", [](auto& in) {
    return ds::adaptive_avg_pool2d(in.x(), size_of<Size2d>(in, "output_size"));
  });
  table.add<Floats>("adaptive_avg_pool3d", "input, output_size", [](auto& in) {
    return ds::adaptive_avg_pool3d(in.x(), size_of<Size3d>(in, "output_size"));
  });
}

template <class Size>
auto maximum_options(const Arguments& in) {
  auto options = pool_options<Size, ds::detail::MaxPoolOptionsFor>(in);
  options.dilation = size_of<Size>(in, "dilation");
  options.ceil_mode = in.flag("ceil_mode");
  return options;
}

template <class Size>
auto unpool_options(const Arguments& in) {
  auto options = pool_options<Size, ds::detail::MaxUnpoolOptionsFor>(in);
  options.output_size = in.shape("output_size");
  return options;
}

void add_max_pools(Table& table) {
  const char* fixed =
      "input, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False, "
      "return_indices=False";
  table.add<Floats>("max_pool1d", fixed, [](auto& in) -> Results {
    const auto kernel = size_of<Size1d>(in, "kernel_size");
    const auto options = maximum_options<Size1d>(in);
    if (in.flag("return_indices")) return ds::max_pool1d_with_indices(in.x(), kernel, options);
    return ds::max_pool1d(in.x(), kernel, options);
  });
  table.add<Floats>("max_pool2d", fixed, [](auto& in) -> Results {
    const auto kernel = size_of<Size2d>(in, "kernel_size");
    const auto options = maximum_options<Size2d>(in);
    if (in.flag("return_indices")) return ds::max_pool2d_with_indices(in.x(), kernel, options);
    return ds::max_pool2d(in.x(), kernel, options);
  });
  table.add<Floats>("max_pool3d", fixed, [](auto& in) -> Results {
    const auto kernel = size_of<Size3d>(in, "kernel_size");
    const auto options = maximum_options<Size3d>(in);
    if (in.flag("return_indices")) return ds::max_pool3d_with_indices(in.x(), kernel, options);
    return ds::max_pool3d(in.x(), kernel, options);
  });

  const char* adaptive = "input, output_size, return_indices=False";
  table.add<Floats>("adaptive_max_pool1d", adaptive, [](auto& in) -> Results {
    const auto size = size_of<Size1d>(in, "output_size");
    if (in.flag("return_indices")) return ds::adaptive_max_pool1d_with_indices(in.x(), size);
    return ds::adaptive_max_pool1d(in.x(), size);
  });
  table.add<Floats>("adaptive_max_pool2d", adaptive, [](auto& in) -> Results {
    const auto size = size_of<Size2d>(in, "output_size");
    if (in.flag("return_indices")) return ds::adaptive_max_pool2d_with_indices(in.x(), size);
    return ds::adaptive_max_pool2d(in.x(), size);
  });
  table.add<Floats>("adaptive_max_pool3d", adaptive, [](auto& in) -> Results {
    const auto size = size_of<Size3d>(in, "output_size");
    if (in.flag("return_indices")) return ds::adaptive_max_pool3d_with_indices(in.x(), size);
    return ds::adaptive_max_pool3d(in.x(), size);
  });

  const char* undone = "input, indices, kernel_size, stride=None, padding=0, output_size=None";
  table.add<Floats>("max_unpool1d.grad", undone, [](auto& in) {
    return ds::max_unpool1d(in.x(), in.indices("indices"), size_of<Size1d>(in, "kernel_size"),
                            unpool_options<Size1d>(in));
  });
  table.add<Floats>("max_unpool2d.grad", undone, [](auto& in) {
    return ds::max_unpool2d(in.x(), in.indices("indices"), size_of<Size2d>(in, "kernel_size"),
                            unpool_options<Size2d>(in));
  });
  table.add<Floats>("max_unpool3d.grad", undone, [](auto& in) {
    return ds::max_unpool3d(in.x(), in.indices("indices"), size_of<Size3d>(in, "kernel_size"),
                            unpool_options<Size3d>(in));
  });
}

}  // namespace

void add_windows(Table& table) {
  add_convolutions(table);
  add_average_pools(table);
  add_max_pools(table);
}

}  // namespace opinfo
