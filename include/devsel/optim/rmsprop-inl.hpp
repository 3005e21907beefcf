#pragma once

#include <vector>

#include <devsel/core/option_checks.hpp>
#include <devsel/optim/batch.hpp>
#include <devsel/optim/rmsprop.hpp>

namespace devsel::optim {

DEVSEL_INLINE RMSprop::RMSprop(const std::vector<AnyTensor>& parameters,
                               const RMSpropOptions& options)
    : Optimizer{"RMSprop",
                parameters,
                {{"lr", options.lr},
                 {"alpha", options.alpha},
                 {"eps", options.eps},
                 {"weight_decay", options.weight_decay},
                 {"momentum", options.momentum},
                 {"centered", options.centered ? 1.0 : 0.0}}} {
  check_options(method(), param_groups().front());
}

DEVSEL_INLINE void RMSprop::add_param_group(const std::vector<AnyTensor>& parameters,
                                            const RMSpropGroupOptions& options) {
  Optimizer::add_param_group(parameters, {{"lr", options.lr},
                                          {"alpha", options.alpha},
                                          {"eps", options.eps},
                                          {"weight_decay", options.weight_decay},
                                          {"momentum", options.momentum},
                                          {"centered", options.centered}});
}

DEVSEL_INLINE void RMSprop::check_options(const char* op, const ParamGroup& group) const {
  detail::check_fraction(op, "alpha", group["alpha"]);
  for (const char* option : {"eps", "weight_decay", "momentum"}) {
    detail::check_finite_not_negative(op, option, group[option]);
  }
}

DEVSEL_INLINE RMSprop::MomentNames RMSprop::moments_for(const ParamGroup& group) const {
  MomentNames names{"square_avg"};
  if (group["momentum"] != 0) names.push_back("momentum_buffer");
  if (group["centered"] != 0) names.push_back("grad_avg");
  return names;
}

DEVSEL_INLINE void RMSprop::update(const std::vector<ParameterState*>& states,
                                   const ParamGroup& group) {
  const MomentNames moments = moments_for(group);
  constexpr auto capacity =
      decltype(detail::Update<detail::RmsPropRule<3>, float>::tensors)::capacity;
  for (const detail::UpdateBatch& batch : detail::gather_batches(states, capacity)) {
    detail::visit_dtype<detail::ComputeFloats>(batch.dtype(), [&]<class T>() {
      const detail::RmsPropSettings<T> settings{
          static_cast<T>(group["lr"]),       static_cast<T>(1 - group["alpha"]),
          static_cast<T>(group["eps"]),      static_cast<T>(group["weight_decay"]),
          static_cast<T>(group["momentum"]), group["centered"] != 0};
      switch (moments.size()) {
        case 1: return batch.update<detail::RmsPropRule<1>, T>(method(), moments, settings);
        case 2: return batch.update<detail::RmsPropRule<2>, T>(method(), moments, settings);
        default: return batch.update<detail::RmsPropRule<3>, T>(method(), moments, settings);
      }
    });
  }
}

}  // namespace devsel::optim
