#pragma once

#include <initializer_list>
#include <span>

#include <devsel/optim/schedulers/scheduler.hpp>

namespace devsel::optim {

/// Runs copies of the schedulers in turn. At each milestone, the next one starts from its epoch 0
/// and the initial rates.
class SequentialLR : public LRScheduler {
 public:
  SequentialLR(Optimizer& optimizer, std::span<const LRScheduler> schedulers,
               const Milestones& milestones);

  SequentialLR(Optimizer& optimizer, std::initializer_list<LRScheduler> schedulers,
               const Milestones& milestones)
      : SequentialLR{optimizer, std::span<const LRScheduler>{schedulers}, milestones} {}

  using LRScheduler::step;

  /// For a sequence with a ReduceLROnPlateau. The other schedulers ignore the metric.
  void step(double metric) { schedule().step_to(last_epoch() + 1, metric); }

 private:
  static detail::Schedule joined(Optimizer& optimizer, std::span<const LRScheduler> schedulers,
                                 const Milestones& milestones);
};

}  // namespace devsel::optim

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/optim/schedulers/sequential-inl.hpp>
#endif
