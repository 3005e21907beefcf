#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <devsel/backend/common/math.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/optim/schedulers/plateau.hpp>

namespace devsel {
namespace detail::schedules {

inline void check_plateau(const char* op, const Schedule& self) {
  check_not_negative(op, "factor", self["factor"]);
  if (self["factor"] >= 1) fail<Error>("{}: factor must be below 1, not {}", op, self["factor"]);
  for (const char* name : {"patience", "cooldown", "num_bad_epochs", "cooldown_counter"}) {
    self.check_count(op, name, 0);
  }
  check_finite_not_negative(op, "threshold", self["threshold"]);
  self.check_per_group(op, "min_lr", math::infinity<double>);
  check_finite_not_negative(op, "eps", self["eps"]);
  if (math::is_nan(self["best"])) fail<Error>("{}: best must be a number, but it is nan", op);
}

inline double reduced_rate(const Schedule& self, double /*epoch*/, std::size_t group, double lr) {
  const double reduced = __builtin_fmax(lr * self["factor"], self.for_group("min_lr", group));
  return lr - reduced > self["eps"] ? reduced : lr;
}

inline bool is_improvement(const Schedule& self, double metric) {
  const bool lower_is_better = self["mode"] == 0;
  const double change = lower_is_better ? -self["threshold"] : self["threshold"];
  const double goal =
      self["threshold_mode"] == 0 ? self["best"] * (1 + change) : self["best"] + change;
  return lower_is_better ? metric < goal : metric > goal;
}

inline void advance_plateau(Schedule& self, std::int64_t epoch, std::optional<double> metric) {
  double& bad_epochs = self["num_bad_epochs"];
  double& cooldown_left = self["cooldown_counter"];
  if (epoch == 0) {
    self["best"] = self["mode"] == 0 ? math::infinity<double> : -math::infinity<double>;
    bad_epochs = cooldown_left = 0;
    return;
  }
  if (!metric) throw Error("ReduceLROnPlateau: step needs the metric, as in step(loss)");

  const bool has_improved = is_improvement(self, *metric);
  if (has_improved) self["best"] = *metric;
  bad_epochs = has_improved || cooldown_left > 0 ? 0 : bad_epochs + 1;
  if (cooldown_left > 0) --cooldown_left;
  if (bad_epochs <= self["patience"]) return;

  self.set_rates(static_cast<double>(epoch));
  bad_epochs = 0;
  cooldown_left = self["cooldown"];
}

}  // namespace detail::schedules

DEVSEL_INLINE optim::ReduceLROnPlateau::ReduceLROnPlateau(Optimizer& optimizer,
                                                          const PlateauOptions& options)
    : LRScheduler{{.method = "ReduceLROnPlateau",
                   .optimizer = &optimizer,
                   .values = {{"mode", options.mode},
                              {"factor", options.factor},
                              {"patience", options.patience},
                              {"threshold", options.threshold},
                              {"threshold_mode", options.threshold_mode},
                              {"cooldown", options.cooldown},
                              {"min_lr", options.min_lr.values},
                              {"eps", options.eps},
                              {"best", 0},
                              {"num_bad_epochs", 0},
                              {"cooldown_counter", 0}},
                   .check = &detail::schedules::check_plateau,
                   .rate = &detail::schedules::reduced_rate,
                   .advance = &detail::schedules::advance_plateau,
                   .sets_initial_lr = false}} {}

}  // namespace devsel
