#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include <devsel/optim/schedulers/schedule.hpp>

namespace devsel::optim {

/// An option with one value for all parameter groups, or a list with one for each.
struct PerGroup {
  PerGroup(double value) : values{value} {}
  PerGroup(std::initializer_list<double> list) : values(list) {}
  PerGroup(std::vector<double> list) : values{std::move(list)} {}

  std::vector<double> values;
};

/// Epochs, as a braced list or a vector of integers.
struct Milestones {
  Milestones(std::initializer_list<detail::Integer> list);

  template <std::integral T>
  Milestones(const std::vector<T>& list) : values(list.begin(), list.end()) {}

  std::vector<double> values;
};

/// The base class of schedulers. Constructing one sets the rates for epoch 0. It refers to its
/// optimiser, which must outlive it and not be moved. Derived classes add no members, so an
/// LRScheduler can hold any of them by value.
class LRScheduler {
 public:
  virtual ~LRScheduler() = default;
  LRScheduler(const LRScheduler&) = default;
  LRScheduler(LRScheduler&&) = default;
  LRScheduler& operator=(const LRScheduler&) = default;
  LRScheduler& operator=(LRScheduler&&) = default;

  /// Sets the rates for the next epoch. Call it after the optimiser's step.
  void step() { schedule_.step_to(last_epoch() + 1); }

  /// Each group's rate, as this scheduler last set it.
  std::vector<double> get_last_lr() const { return schedule_.last_lrs; }

  /// The number of steps so far.
  std::int64_t last_epoch() const { return schedule_.last_epoch; }

  /// The state holds "method", as text; each option; "last_epoch", "base_lrs" and "last_lr"; and
  /// the optimiser's present rates, as "optimizer.lr".
  StateDict state_dict() const;

  /// Loads the options and the progress of a scheduler of the same method, and gives the optimiser
  /// the rates that it had then. So the optimiser's own state may be loaded at any time, even
  /// before this is constructed. If the state does not match, it throws and changes nothing.
  void load_state_dict(const StateDict& state);

 protected:
  explicit LRScheduler(detail::Schedule start);

  detail::Schedule& schedule() { return schedule_; }

 private:
  friend class SequentialLR;

  detail::Schedule schedule_;
};

}  // namespace devsel::optim

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/optim/schedulers/scheduler-inl.hpp>
#endif
