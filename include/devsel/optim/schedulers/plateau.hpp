#pragma once

#include <devsel/optim/schedulers/scheduler.hpp>

namespace devsel::optim {

/// Whether a lower or a higher metric is better.
enum class PlateauMode { min, max };

/// Whether the threshold is a fraction of the best metric, or an amount.
enum class ThresholdMode { rel, abs };

struct PlateauOptions {
  PlateauMode mode = PlateauMode::min;
  double factor = 0.1;
  detail::Integer patience = 10;
  double threshold = 1e-4;  ///< A smaller improvement does not count.
  ThresholdMode threshold_mode = ThresholdMode::rel;
  detail::Integer cooldown = 0;  ///< The epochs after a reduction that are not counted as bad.
  PerGroup min_lr = 0.0;
  double eps = 1e-8;  ///< A smaller reduction is not made.
};

/// Multiplies the rates by `factor` when a metric has not improved for more than `patience` epochs.
class ReduceLROnPlateau : public LRScheduler {
 public:
  explicit ReduceLROnPlateau(Optimizer& optimizer, const PlateauOptions& options = {});

  void step(double metric) { schedule().step_to(last_epoch() + 1, metric); }

  template <class T>
  void step(const Tensor<T>& metric) {
    step(metric.template item<double>());
  }
};

}  // namespace devsel::optim

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/optim/schedulers/plateau-inl.hpp>
#endif
