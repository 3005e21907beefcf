#pragma once

#include <cstdint>
#include <string>

#include <devsel/core/option_checks.hpp>
#include <devsel/nn/module/module.hpp>
#include <devsel/nn/module/repr.hpp>
#include <devsel/ops/activation/activation.hpp>
#include <devsel/ops/factories/factories.hpp>

// The activations that are made of straight pieces, and their relatives.

namespace devsel::nn {

struct LeakyReLU : Module<LeakyReLU> {
  double negative_slope = 0.01;

  LeakyReLU() = default;
  explicit LeakyReLU(double value) : negative_slope{value} {
    detail::check_finite("LeakyReLU", "negative_slope", value);
  }

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return leaky_relu(x, negative_slope);
  }

  std::string extra_repr() const override {
    return fmt::format("negative_slope={}", detail::python_float(negative_slope));
  }
};

struct PReLUOptions {
  std::int64_t num_parameters = 1;  ///< 1, or the number of channels.
  double init = 0.25;
};

/// A LeakyReLU whose slopes are learnt.
template <FloatingPoint T = float>
struct PReLU : Module<PReLU<T>> {
  Tensor<T> weight;

  PReLU() : PReLU{PReLUOptions{}} {}
  explicit PReLU(std::int64_t num_parameters) : PReLU{PReLUOptions{num_parameters}} {}

  explicit PReLU(const PReLUOptions& options) {
    detail::check_at_least("PReLU", "num_parameters", options.num_parameters, 1);
    detail::check_finite("PReLU", "init", options.init);
    weight = full<T>({options.num_parameters}, options.init).requires_grad_();
  }

  Tensor<T> forward(const Tensor<T>& x) const { return prelu(x, weight); }

  void members(Members& members) override { members.parameter("weight", weight); }

  std::string extra_repr() const override {
    return fmt::format("num_parameters={}", weight.numel());
  }
};

struct Hardtanh : Module<Hardtanh> {
  double min_val;
  double max_val;

  Hardtanh() : Hardtanh{HardtanhOptions{}} {}
  Hardtanh(double low, double high) : Hardtanh{HardtanhOptions{low, high}} {}

  explicit Hardtanh(const HardtanhOptions& options)
      : min_val{options.min_val}, max_val{options.max_val} {
    detail::check_hardtanh("Hardtanh", options);
  }

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return hardtanh(x, min_val, max_val);
  }

  std::string extra_repr() const override {
    return fmt::format("min_val={}, max_val={}", detail::python_float(min_val),
                       detail::python_float(max_val));
  }
};

struct ReLU6 : Module<ReLU6> {
  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return relu6(x);
  }
};

struct Hardsigmoid : Module<Hardsigmoid> {
  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return hardsigmoid(x);
  }
};

struct Hardswish : Module<Hardswish> {
  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return hardswish(x);
  }
};

struct Threshold : Module<Threshold> {
  double threshold;
  double value;

  Threshold(double limit, double replacement) : threshold{limit}, value{replacement} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return devsel::threshold(x, threshold, value);
  }

  std::string extra_repr() const override {
    return fmt::format("threshold={}, value={}", detail::python_float(threshold),
                       detail::python_float(value));
  }
};

struct Hardshrink : Module<Hardshrink> {
  double lambd = 0.5;

  Hardshrink() = default;
  explicit Hardshrink(double value) : lambd{value} {
    detail::check_not_negative("Hardshrink", "lambd", value);
  }

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return hardshrink(x, lambd);
  }

  std::string extra_repr() const override { return detail::python_float(lambd); }
};

struct Softshrink : Module<Softshrink> {
  double lambd = 0.5;

  Softshrink() = default;
  explicit Softshrink(double value) : lambd{value} {
    detail::check_finite_not_negative("Softshrink", "lambd", value);
  }

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return softshrink(x, lambd);
  }

  std::string extra_repr() const override { return detail::python_float(lambd); }
};

}  // namespace devsel::nn
