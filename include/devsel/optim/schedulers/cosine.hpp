#pragma once

#include <devsel/optim/schedulers/scheduler.hpp>

namespace devsel::optim {

struct CosineAnnealingOptions {
  double eta_min = 0;
};

/// Lowers the rates to `eta_min` along half a cosine, in `T_max` epochs. After that they rise
/// again. It can be chained with other schedulers.
class CosineAnnealingLR : public LRScheduler {
 public:
  CosineAnnealingLR(Optimizer& optimizer, detail::Integer T_max,
                    CosineAnnealingOptions options = {});
};

struct WarmRestartsOptions {
  detail::Integer T_mult = 1;  ///< Each period is this many times as long as the one before.
  double eta_min = 0;
};

/// Lowers the rates to `eta_min` along half a cosine, in `T_0` epochs, and then starts again.
class CosineAnnealingWarmRestarts : public LRScheduler {
 public:
  CosineAnnealingWarmRestarts(Optimizer& optimizer, detail::Integer T_0,
                              WarmRestartsOptions options = {});

  using LRScheduler::step;

  /// Sets the rates for `epoch`, which may have a fraction for the batch.
  void step(double epoch);
};

}  // namespace devsel::optim

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/optim/schedulers/cosine-inl.hpp>
#endif
