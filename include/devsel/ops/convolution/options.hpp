#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include <devsel/core/format.hpp>
#include <devsel/ops/common/window.hpp>

namespace devsel {
namespace detail {

/// A convolution's padding: sizes, "valid" for none, or "same" for whatever keeps the input's size.
/// With a name, its sizes are 0.
template <class Size>
class ConvolutionPadding : public Size {
 public:
  using Size::Size;

  ConvolutionPadding(Size size) : Size{size} {}

  // A template, since `0` would also convert to a pointer.
  template <std::convertible_to<std::string_view> Name>
  ConvolutionPadding(const Name& name) : Size{0} {
    const std::string_view text = name;
    if (text != "same" && text != "valid") {
      fail<Error>(R"(convolution: padding must be sizes, "same" or "valid", but is "{}")", text);
    }
    kind_ = text == "same" ? Kind::same : Kind::valid;
  }

  bool is_same() const { return kind_ == Kind::same; }
  bool is_named() const { return kind_ != Kind::sizes; }

  std::string str() const {
    if (!is_named()) return Size::str();
    return is_same() ? "same" : "valid";
  }

 private:
  enum class Kind { sizes, valid, same };

  Kind kind_ = Kind::sizes;
};

template <class Size>
struct ConvolutionOptionsFor {
  ByNameOnly by_name_only = {};
  Size stride = 1;
  ConvolutionPadding<Size> padding = 0;  ///< Zeros on both sides, or "valid" or "same".
  Size dilation = 1;
  std::int64_t groups = 1;
};

template <class Size>
struct TransposedOptionsFor {
  ByNameOnly by_name_only = {};
  Size stride = 1;
  Size padding = 0;         ///< Cut from both sides of the result.
  Size output_padding = 0;  ///< Added at the end of the result.
  std::int64_t groups = 1;
  Size dilation = 1;
};

template <class Size>
WindowSettings<Size> window_settings(Size kernel_size, const ConvolutionOptionsFor<Size>& options) {
  return {kernel_size,      options.stride, options.padding,
          options.dilation, false,          options.padding.is_same()};
}

template <class Size>
WindowSettings<Size> window_settings(Size kernel_size, const TransposedOptionsFor<Size>& options) {
  return {kernel_size, options.stride, options.padding, options.dilation};
}

}  // namespace detail

using Convolution1dOptions = detail::ConvolutionOptionsFor<Size1d>;
using ConvolutionOptions = detail::ConvolutionOptionsFor<Size2d>;
using Convolution3dOptions = detail::ConvolutionOptionsFor<Size3d>;

using TransposedConvolution1dOptions = detail::TransposedOptionsFor<Size1d>;
using TransposedConvolutionOptions = detail::TransposedOptionsFor<Size2d>;
using TransposedConvolution3dOptions = detail::TransposedOptionsFor<Size3d>;

}  // namespace devsel
