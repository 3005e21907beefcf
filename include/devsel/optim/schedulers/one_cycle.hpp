#pragma once

#include <optional>

#include <devsel/optim/schedulers/scheduler.hpp>

namespace devsel::optim {

enum class AnnealStrategy { cos, linear };

/// Give `total_steps`, or else both `epochs` and `steps_per_epoch`.
struct OneCycleOptions {
  std::optional<detail::Integer> total_steps = {};
  std::optional<detail::Integer> epochs = {};
  std::optional<detail::Integer> steps_per_epoch = {};
  double pct_start = 0.3;  ///< The share of the steps in which the rate rises.
  AnnealStrategy anneal_strategy = AnnealStrategy::cos;
  bool cycle_momentum = true;  ///< Moves "momentum", or Adam's "beta1", against the rate.
  PerGroup base_momentum = 0.85;
  PerGroup max_momentum = 0.95;
  double div_factor = 25;         ///< The first rate is max_lr divided by this.
  double final_div_factor = 1e4;  ///< The last rate is the first divided by this.
  bool three_phase = false;       ///< Returns to the first rate before going on to the last.
};

/// Raises the rates to `max_lr`, and then lowers them to far below where they began. Step it after
/// each batch. Stepping it more than `total_steps` times is an error.
class OneCycleLR : public LRScheduler {
 public:
  OneCycleLR(Optimizer& optimizer, const PerGroup& max_lr, const OneCycleOptions& options);
};

}  // namespace devsel::optim

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/optim/schedulers/one_cycle-inl.hpp>
#endif
