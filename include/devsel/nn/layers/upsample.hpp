#pragma once

#include <concepts>
#include <string>

#include <devsel/nn/module/module.hpp>
#include <devsel/nn/module/repr.hpp>
#include <devsel/ops/resample/interpolate.hpp>

namespace devsel {
namespace detail {

template <class Value>
std::string python_per_axis(const PerAxis<Value>& values) {
  if (values.empty()) return "None";

  std::string text;
  for (int axis = 0; axis < values.count() && axis < values.most_axes; ++axis) {
    if (axis > 0) text += ", ";
    if constexpr (std::same_as<Value, double>) {
      text += python_float(values[axis]);
    } else {
      text += std::to_string(values[axis]);
    }
  }
  return values.is_list() ? '(' + text + (values.count() == 1 ? ",)" : ")") : text;
}

}  // namespace detail

namespace nn {

/// Calls interpolate, and so can also shrink.
struct Upsample : Module<Upsample> {
  InterpolateOptions options;

  explicit Upsample(const InterpolateOptions& settings) : options{settings} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return interpolate(x, options);
  }

  std::string extra_repr() const override {
    std::string text = options.scale_factor.empty()
                           ? "size=" + detail::python_per_axis(options.size)
                           : "scale_factor=" + detail::python_per_axis(options.scale_factor);
    return text.append(", mode='").append(to_string(options.mode)) + '\'';
  }
};

}  // namespace nn
}  // namespace devsel
