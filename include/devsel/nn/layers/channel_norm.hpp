#pragma once

#include <cstdint>
#include <string>

#include <devsel/core/option_checks.hpp>
#include <devsel/nn/module/module.hpp>
#include <devsel/nn/module/repr.hpp>
#include <devsel/ops/factories/factories.hpp>

namespace devsel::detail {

/// The settings, parameters and running statistics that BatchNorm and InstanceNorm share.
template <class Derived, class T>
struct ChannelNormLayer : nn::Module<Derived> {  // NOLINT(bugprone-crtp-constructor-accessibility)
  std::int64_t num_features;
  double eps;
  double momentum;

  // Each is undefined if the options leave it out.
  Tensor<T> weight;
  Tensor<T> bias;
  Tensor<T> running_mean;
  Tensor<T> running_var;
  Tensor<std::int64_t> num_batches_tracked;

  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility)
  ChannelNormLayer(const char* name, std::int64_t features, const auto& options)
      : num_features{features}, eps{options.eps}, momentum{options.momentum} {
    check_finite_not_negative(name, "eps", eps);
    check_fraction(name, "momentum", momentum);
    check_shape(name, {features}, dtype_of<T>);
    if (options.affine) weight = ones<T>({features}).requires_grad_();
    if (options.affine && options.bias) bias = zeros<T>({features}).requires_grad_();
    if (!options.track_running_stats) return;

    running_mean = zeros<T>({features});
    running_var = ones<T>({features});
    num_batches_tracked = zeros<std::int64_t>({});
  }

  void members(nn::Members& members) override {
    members.parameter("weight", weight);
    members.parameter("bias", bias);
    members.buffer("running_mean", running_mean);
    members.buffer("running_var", running_var);
    members.buffer("num_batches_tracked", num_batches_tracked);
  }

  std::string extra_repr() const override {
    return fmt::format("{}, eps={}, momentum={}, affine={}, bias={}, track_running_stats={}",
                       num_features, python_float(eps), python_float(momentum),
                       python_bool(weight.defined()), python_bool(bias.defined()),
                       python_bool(running_mean.defined()));
  }
};

}  // namespace devsel::detail
