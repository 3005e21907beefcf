#pragma once

#include <vector>

#include <devsel/core/option_checks.hpp>
#include <devsel/optim/batch.hpp>
#include <devsel/optim/sgd.hpp>

namespace devsel::optim {

DEVSEL_INLINE SGD::SGD(const std::vector<AnyTensor>& parameters, const SGDOptions& options)
    : Optimizer{"SGD",
                parameters,
                {{"lr", options.lr},
                 {"momentum", options.momentum},
                 {"dampening", options.dampening},
                 {"weight_decay", options.weight_decay},
                 {"nesterov", options.nesterov ? 1.0 : 0.0}}} {
  check_options(method(), param_groups().front());
}

DEVSEL_INLINE void SGD::add_param_group(const std::vector<AnyTensor>& parameters,
                                        const SGDGroupOptions& options) {
  Optimizer::add_param_group(parameters, {{"lr", options.lr},
                                          {"momentum", options.momentum},
                                          {"dampening", options.dampening},
                                          {"weight_decay", options.weight_decay},
                                          {"nesterov", options.nesterov}});
}

DEVSEL_INLINE void SGD::check_options(const char* op, const ParamGroup& group) const {
  detail::check_finite_not_negative(op, "momentum", group["momentum"]);
  detail::check_fraction(op, "dampening", group["dampening"]);
  detail::check_finite_not_negative(op, "weight_decay", group["weight_decay"]);
  if (group["nesterov"] != 0 && (group["momentum"] == 0 || group["dampening"] != 0)) {
    detail::fail<Error>("{}: nesterov needs a momentum and no dampening", op);
  }
}

DEVSEL_INLINE SGD::MomentNames SGD::moments_for(const ParamGroup& group) const {
  return group["momentum"] == 0 ? MomentNames{} : MomentNames{"momentum_buffer"};
}

DEVSEL_INLINE void SGD::update(const std::vector<ParameterState*>& states,
                               const ParamGroup& group) {
  const MomentNames moments = moments_for(group);
  for (const detail::UpdateBatch& batch : detail::gather_batches(states)) {
    detail::visit_dtype<detail::ComputeFloats>(batch.dtype(), [&]<class T>() {
      const auto rate = static_cast<T>(group["lr"]);
      const auto decay = static_cast<T>(group["weight_decay"]);
      if (moments.empty())
        return batch.update<detail::SgdRule, T>(method(), moments, {rate, decay});

      const auto gain = static_cast<T>(batch.step() == 1 ? 1 : 1 - group["dampening"]);
      batch.update<detail::SgdMomentumRule, T>(
          method(), moments,
          {rate, decay, static_cast<T>(group["momentum"]), gain, group["nesterov"] != 0});
    });
  }
}

}  // namespace devsel::optim
