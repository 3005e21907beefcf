#pragma once

#include <concepts>
#include <cstdint>
#include <string>

#include <devsel/nn/init.hpp>
#include <devsel/nn/module/module.hpp>
#include <devsel/nn/module/repr.hpp>
#include <devsel/ops/matmul/matmul.hpp>

namespace devsel::nn {

struct LinearOptions {
  bool bias = true;
};

/// y = x times the transpose of `weight`, plus `bias`. narrow.hpp has it for another W.
template <FloatingPoint T = float, class W = T>
struct Linear : Module<Linear<T, W>> {
  static_assert(std::same_as<T, W>,
                "devsel: narrow weights are Half, BFloat16 or Int8Blocks, under float");

  Tensor<T> weight;  ///< [out_features, in_features]
  Tensor<T> bias;    ///< [out_features], or undefined.

  Linear(detail::Integer in_features, detail::Integer out_features, LinearOptions options)
      : Linear{in_features, out_features, options.bias} {}

  Linear(detail::Integer in_features, detail::Integer out_features, bool has_bias = true)
      : weight{detail::fan_in_parameter<T>("Linear", {out_features, in_features}, in_features)} {
    if (has_bias) bias = detail::fan_in_parameter<T>("Linear", {out_features}, in_features);
  }

  Tensor<T> forward(const Tensor<T>& x) const { return linear(x, weight, bias); }

  void members(Members& members) override {
    members.parameter("weight", weight);
    members.parameter("bias", bias);
  }

  std::string extra_repr() const override {
    return fmt::format("in_features={}, out_features={}, bias={}", weight.size(1), weight.size(0),
                       detail::python_bool(bias.defined()));
  }
};

}  // namespace devsel::nn
