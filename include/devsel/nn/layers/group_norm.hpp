#pragma once

#include <cstdint>
#include <string>

#include <devsel/core/option_checks.hpp>
#include <devsel/nn/module/module.hpp>
#include <devsel/nn/module/repr.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/normalization/normalization.hpp>

namespace devsel::nn {

struct GroupNormOptions {
  double eps = 1e-5;
  bool affine = true;
  bool bias = true;
};

/// Standardises each sample's channels in groups.
template <FloatingPoint T = float>
struct GroupNorm : Module<GroupNorm<T>> {
  std::int64_t num_groups;
  std::int64_t num_channels;
  double eps;
  Tensor<T> weight;  ///< [num_channels], or undefined.
  Tensor<T> bias;    ///< Likewise.

  GroupNorm(detail::Integer groups, detail::Integer channels, const GroupNormOptions& options = {})
      : num_groups{groups}, num_channels{channels}, eps{options.eps} {
    detail::check_at_least("GroupNorm", "num_groups", num_groups, 1);
    detail::check_finite_not_negative("GroupNorm", "eps", eps);
    detail::check_shape("GroupNorm", {channels}, dtype_of<T>);
    if (num_channels % num_groups != 0) {
      detail::fail<ShapeError>("GroupNorm: {} channels cannot be divided into {} groups",
                               num_channels, num_groups);
    }
    if (!options.affine) return;

    weight = ones<T>({channels}).requires_grad_();
    if (options.bias) bias = zeros<T>({channels}).requires_grad_();
  }

  Tensor<T> forward(const Tensor<T>& x) const {
    return group_norm(x, num_groups, weight, bias, eps);
  }

  void members(Members& members) override {
    members.parameter("weight", weight);
    members.parameter("bias", bias);
  }

  std::string extra_repr() const override {
    return fmt::format("{}, {}, eps={}, affine={}, bias={}", num_groups, num_channels,
                       detail::python_float(eps), detail::python_bool(weight.defined()),
                       detail::python_bool(bias.defined()));
  }
};

}  // namespace devsel::nn
