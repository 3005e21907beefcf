#pragma once

#include <vector>

#include <devsel/core/option_checks.hpp>
#include <devsel/optim/adam.hpp>
#include <devsel/optim/batch.hpp>

namespace devsel::optim {

DEVSEL_INLINE Adam::Adam(const std::vector<AnyTensor>& parameters, const AdamOptions& options)
    : Adam{"Adam", parameters, options, false} {}

DEVSEL_INLINE Adam::Adam(const char* name, const std::vector<AnyTensor>& parameters,
                         const AdamOptions& options, bool decouples_decay)
    : Optimizer{name,
                parameters,
                {{"lr", options.lr},
                 {"beta1", options.betas.first},
                 {"beta2", options.betas.second},
                 {"eps", options.eps},
                 {"weight_decay", options.weight_decay}},
                {"exp_avg", "exp_avg_sq"}},
      decouples_decay_{decouples_decay} {
  check_options(name, param_groups().front());
}

DEVSEL_INLINE void Adam::add_param_group(const std::vector<AnyTensor>& parameters,
                                         const AdamGroupOptions& options) {
  Optimizer::add_param_group(parameters, {{"lr", options.lr},
                                          {"beta1", options.betas.first},
                                          {"beta2", options.betas.second},
                                          {"eps", options.eps},
                                          {"weight_decay", options.weight_decay}});
}

DEVSEL_INLINE void Adam::check_options(const char* op, const ParamGroup& group) const {
  detail::check_finite_not_negative(op, "eps", group["eps"]);
  detail::check_finite_not_negative(op, "weight_decay", group["weight_decay"]);
  for (const double beta : {group["beta1"], group["beta2"]}) {
    detail::check_not_negative(op, "each beta", beta);
    if (beta >= 1) detail::fail<Error>("{}: each beta must be below 1, but one is {}", op, beta);
  }
}

DEVSEL_INLINE void Adam::update(const std::vector<ParameterState*>& states,
                                const ParamGroup& group) {
  namespace math = detail::math;
  const double rate = group["lr"];
  const double beta1 = group["beta1"];
  const double beta2 = group["beta2"];
  const double eps = group["eps"];
  const double decay = group["weight_decay"];

  for (const detail::UpdateBatch& batch : detail::gather_batches(states)) {
    const auto steps = static_cast<double>(batch.step());
    detail::visit_dtype<detail::ComputeFloats>(batch.dtype(), [&]<class T>() {
      batch.update<detail::AdamRule, T>(
          method(), moments_for(group),
          {.step_size = static_cast<T>(rate / (1 - math::pow(beta1, steps))),
           .deviation_gain = static_cast<T>(1 / math::sqrt(1 - math::pow(beta2, steps))),
           .mean_rate = static_cast<T>(1 - beta1),
           .square_rate = static_cast<T>(1 - beta2),
           .eps = static_cast<T>(eps),
           .weight_decay = static_cast<T>(decouples_decay_ ? 0 : decay),
           .shrinkage = static_cast<T>(decouples_decay_ ? 1 - (rate * decay) : 1)});
    });
  }
}

}  // namespace devsel::optim
