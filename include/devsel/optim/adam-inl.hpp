#pragma once

#include <vector>

#include <devsel/backend/common/math.hpp>
#include <devsel/optim/adam.hpp>
#include <devsel/optim/batch.hpp>
#include <devsel/optim/optimizer.hpp>

namespace devsel::optim {

DEVSEL_INLINE Adam::Adam(const std::vector<AnyTensor>& parameters, const AdamOptions& options)
    : Adam{"Adam", parameters, options, false} {}

DEVSEL_INLINE Adam::Adam(const char* name, const std::vector<AnyTensor>& parameters,
                         const AdamOptions& options, bool decouples_decay)
    : Optimizer{name, parameters, options.lr, {"exp_avg", "exp_avg_sq"}},
      options_{options},
      decouples_decay_{decouples_decay} {
  detail::check_at_least_zero(name, "eps", options.eps);
  detail::check_at_least_zero(name, "weight_decay", options.weight_decay);
  for (const double beta : {options.betas.first, options.betas.second}) {
    detail::check_at_least_zero(name, "each beta", beta);
    if (beta >= 1) detail::fail<Error>("{}: each beta must be below 1, but one is {}", name, beta);
  }
}

DEVSEL_INLINE void Adam::update(const detail::UpdateBatch& batch) const {
  namespace math = detail::math;
  const double beta1 = options_.betas.first;
  const double beta2 = options_.betas.second;
  const double decay = options_.weight_decay;
  const auto steps = static_cast<double>(batch.step());

  detail::visit_dtype<detail::FloatTypes>(batch.dtype(), [&]<class T>() {
    batch.update<detail::AdamRule, T>(
        name_, {.step_size = static_cast<T>(lr() / (1 - math::pow(beta1, steps))),
                .deviation_gain = static_cast<T>(1 / math::sqrt(1 - math::pow(beta2, steps))),
                .mean_rate = static_cast<T>(1 - beta1),
                .square_rate = static_cast<T>(1 - beta2),
                .eps = static_cast<T>(options_.eps),
                .weight_decay = static_cast<T>(decouples_decay_ ? 0 : decay),
                .shrinkage = static_cast<T>(decouples_decay_ ? 1 - (lr() * decay) : 1)});
  });
}

}  // namespace devsel::optim
