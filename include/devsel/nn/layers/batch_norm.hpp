#pragma once

#include <concepts>
#include <cstdint>
#include <string>

#include <devsel/core/option_checks.hpp>
#include <devsel/nn/module/module.hpp>
#include <devsel/nn/module/repr.hpp>
#include <devsel/ops/arithmetic/in_place.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/normalization/normalization.hpp>

namespace devsel {
namespace nn {

struct BatchNormOptions {
  double eps = 1e-5;
  double momentum = 0.1;  ///< The weight of each new batch in the running statistics.
  bool affine = true;
  bool track_running_stats = true;  ///< If false, evaluation also uses batch statistics.
  bool bias = true;
};

}  // namespace nn

namespace detail {

/// BatchNorm1d and BatchNorm2d, which differ only in how many dimensions an input may have.
template <class Derived, class T, int FewestDims, int MostDims>
struct BatchNormLayer : nn::Module<Derived> {  // NOLINT(bugprone-crtp-constructor-accessibility)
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
  explicit BatchNormLayer(Integer features, const nn::BatchNormOptions& options = {})
      : num_features{features}, eps{options.eps}, momentum{options.momentum} {
    check_finite_not_negative("BatchNorm", "eps", eps);
    check_fraction("BatchNorm", "momentum", momentum);
    check_shape("BatchNorm", {features}, dtype_of<T>);
    if (options.affine) weight = ones<T>({features}).requires_grad_();
    if (options.affine && options.bias) bias = zeros<T>({features}).requires_grad_();
    if (!options.track_running_stats) return;

    running_mean = zeros<T>({features});
    running_var = ones<T>({features});
    num_batches_tracked = zeros<std::int64_t>({});
  }

  Tensor<T> forward(const Tensor<T>& x) const {
    if (x.dim() < FewestDims || x.dim() > MostDims || x.size(1) != num_features) {
      const char* shapes = MostDims == 4 ? "[N, C, H, W]" : "[N, C] or [N, C, L]";
      fail<ShapeError>("{}: expected an input of shape {} with C = {}, but got {}",
                       this->type_name(), shapes, num_features, x.shape());
    }
    const bool tracks = running_mean.defined();
    const bool measures = this->is_training() || !tracks;
    Tensor<T> out = batch_norm(x, running_mean, running_var, weight, bias, measures, momentum, eps);
    if (tracks && measures && !RuleInterceptor::in_replay()) num_batches_tracked += 1;
    return out;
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

}  // namespace detail

namespace nn {

template <FloatingPoint T = float>
struct BatchNorm1d : detail::BatchNormLayer<BatchNorm1d<T>, T, 2, 3> {
  using detail::BatchNormLayer<BatchNorm1d, T, 2, 3>::BatchNormLayer;
};

template <FloatingPoint T = float>
struct BatchNorm2d : detail::BatchNormLayer<BatchNorm2d<T>, T, 4, 4> {
  using detail::BatchNormLayer<BatchNorm2d, T, 4, 4>::BatchNormLayer;
};

}  // namespace nn
}  // namespace devsel
