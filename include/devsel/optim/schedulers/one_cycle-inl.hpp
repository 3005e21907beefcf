#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <devsel/backend/common/math.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/optim/schedulers/curves.hpp>
#include <devsel/optim/schedulers/one_cycle.hpp>

namespace devsel {
namespace detail::schedules {

inline double cycle_length(const optim::OneCycleOptions& options) {
  if (options.total_steps) return static_cast<double>(*options.total_steps);
  if (!options.epochs || !options.steps_per_epoch) {
    throw Error("OneCycleLR: give total_steps, or else both epochs and steps_per_epoch");
  }
  check_at_least("OneCycleLR", "epochs", *options.epochs, 1);
  check_at_least("OneCycleLR", "steps_per_epoch", *options.steps_per_epoch, 1);
  return static_cast<double>(*options.epochs) * static_cast<double>(*options.steps_per_epoch);
}

inline void check_cycle(const char* op, const Schedule& self) {
  self.check_per_group(op, "max_lr", math::infinity<double>);
  self.check_count(op, "total_steps", 1);
  check_fraction(op, "pct_start", self["pct_start"]);
  self.check_per_group(op, "base_momentum", 1);
  self.check_per_group(op, "max_momentum", 1);
  for (const char* name : {"div_factor", "final_div_factor"}) {
    if (self[name] > 0) continue;
    fail<Error>("{}: {} must be above 0, but it is {}", op, name, self[name]);
  }
  if (self["cycle_momentum"] != 0 && self.momentum_name() == nullptr) {
    fail<Error>("{}: the optimiser has no momentum or beta1; set cycle_momentum to false", op);
  }
}

/// The value at `step` of a curve that goes from `first` to `peak`, and ends at `last`.
inline double cycle_value(const Schedule& self, double step, double first, double peak,
                          double last) {
  const auto phase = [&](double begin, double end, double from, double to) {
    const double progress = end == begin ? 1 : (step - begin) / (end - begin);
    return blend(from, to, self["anneal_strategy"] == 0 ? cosine_fall(progress) : 1 - progress);
  };

  const double top = (self["pct_start"] * self["total_steps"]) - 1;
  const double end = self["total_steps"] - 1;
  if (step <= top) return phase(0, top, first, peak);
  if (self["three_phase"] == 0) return phase(top, end, peak, last);
  return step <= 2 * top ? phase(top, 2 * top, peak, first) : phase(2 * top, end, first, last);
}

inline double cycle_rate(const Schedule& self, double step, std::size_t group, double /*lr*/) {
  const double peak = self.for_group("max_lr", group);
  const double first = peak / self["div_factor"];
  const double lr = cycle_value(self, step, first, peak, first / self["final_div_factor"]);

  // The step after the last batch takes a straight line below zero, which could not be loaded.
  return lr < 0 ? 0 : lr;
}

inline void advance_cycle(Schedule& self, std::int64_t epoch, std::optional<double> /*metric*/) {
  const auto step = static_cast<double>(epoch);
  if (step > self["total_steps"]) {
    fail<Error>("OneCycleLR: this is step {}, but total_steps is {}", step, self["total_steps"]);
  }
  self.set_rates(step);

  const auto groups = self.optimizer->param_groups();
  for (std::size_t g = 0; g < groups.size(); ++g) {
    self.base_lrs[g] = self.for_group("max_lr", g) / self["div_factor"];
    groups[g].initial_lr = self.base_lrs[g];
    if (self["cycle_momentum"] == 0) continue;

    const double most = self.for_group("max_momentum", g);
    const double least = self.for_group("base_momentum", g);
    groups[g][self.momentum_name()] = cycle_value(self, step, most, least, most);
  }
}

}  // namespace detail::schedules

DEVSEL_INLINE optim::OneCycleLR::OneCycleLR(Optimizer& optimizer, const PerGroup& max_lr,
                                            const OneCycleOptions& options)
    : LRScheduler{{.method = "OneCycleLR",
                   .optimizer = &optimizer,
                   .values = {{"max_lr", max_lr.values},
                              {"total_steps", detail::schedules::cycle_length(options)},
                              {"pct_start", options.pct_start},
                              {"anneal_strategy", options.anneal_strategy},
                              {"cycle_momentum", options.cycle_momentum},
                              {"base_momentum", options.base_momentum.values},
                              {"max_momentum", options.max_momentum.values},
                              {"div_factor", options.div_factor},
                              {"final_div_factor", options.final_div_factor},
                              {"three_phase", options.three_phase}},
                   .check = &detail::schedules::check_cycle,
                   .rate = &detail::schedules::cycle_rate,
                   .advance = &detail::schedules::advance_cycle,
                   .sets_momentum = true}} {}

}  // namespace devsel
