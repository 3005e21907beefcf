#pragma once

#include <vector>

#include <devsel/optim/batch.hpp>
#include <devsel/optim/optimizer.hpp>
#include <devsel/optim/sgd.hpp>

namespace devsel::optim {

DEVSEL_INLINE SGD::SGD(const std::vector<AnyTensor>& parameters, const SGDOptions& options)
    : Optimizer{"SGD", parameters, options.lr,
                std::vector<const char*>(options.momentum == 0 ? 0 : 1, "momentum_buffer")},
      options_{options} {
  detail::check_at_least_zero(name_, "momentum", options.momentum);
  detail::check_at_least_zero(name_, "weight_decay", options.weight_decay);
  if (options.nesterov && (options.momentum == 0 || options.dampening != 0)) {
    throw Error("SGD: nesterov needs a momentum and no dampening");
  }
}

DEVSEL_INLINE void SGD::update(const detail::UpdateBatch& batch) const {
  detail::visit_dtype<detail::FloatTypes>(batch.dtype(), [&]<class T>() {
    const auto rate = static_cast<T>(lr());
    const auto decay = static_cast<T>(options_.weight_decay);
    if (options_.momentum == 0) return batch.update<detail::SgdRule, T>(name_, {rate, decay});

    const auto gain = static_cast<T>(batch.step() == 1 ? 1 : 1 - options_.dampening);
    batch.update<detail::SgdMomentumRule, T>(
        name_, {rate, decay, static_cast<T>(options_.momentum), gain, options_.nesterov});
  });
}

}  // namespace devsel::optim
