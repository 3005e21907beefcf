#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <devsel/core/option_checks.hpp>
#include <devsel/optim/schedulers/cosine.hpp>
#include <devsel/optim/schedulers/curves.hpp>

namespace devsel {
namespace detail::schedules {

inline void check_cosine(const char* op, const Schedule& self) {
  self.check_count(op, "T_max", 1);
  check_finite_not_negative(op, "eta_min", self["eta_min"]);
}

inline double cosine_rate(const Schedule& self, double epoch, std::size_t group, double lr) {
  if (epoch == 0) return lr;
  const double least = self["eta_min"];
  const double before = cosine_fall((epoch - 1) / self["T_max"]);
  const double now = cosine_fall(epoch / self["T_max"]);

  // At the bottom of the curve, there is no height left to multiply.
  if (before == 0) return lr + ((self.base_lrs[group] - least) * now);
  return blend(lr, least, now / before);
}

inline void check_restart_epoch(const char* op, double epoch) {
  if (epoch >= 0 && epoch < 0x1p53) return;
  fail<Error>("{}: epoch must be from 0 to 2^53, but it is {}", op, epoch);
}

inline void check_restarts(const char* op, const Schedule& self) {
  self.check_count(op, "T_0", 1);
  self.check_count(op, "T_mult", 1);
  check_finite_not_negative(op, "eta_min", self["eta_min"]);
  check_restart_epoch(op, self["epoch"]);
}

inline double restarts_rate(const Schedule& self, double epoch, std::size_t group, double /*lr*/) {
  double period = self["T_0"];
  double elapsed = self["T_mult"] == 1 ? __builtin_fmod(epoch, period) : epoch;
  while (elapsed >= period) {
    elapsed -= period;
    period *= self["T_mult"];
  }
  return blend(self.base_lrs[group], self["eta_min"], cosine_fall(elapsed / period));
}

/// "epoch" is last_epoch with the fraction that step(epoch) may have given it.
inline void advance_restarts(Schedule& self, std::int64_t epoch, std::optional<double> /*metric*/) {
  self["epoch"] = epoch == 0 ? 0 : self["epoch"] + 1;
  self.set_rates(self["epoch"]);
}

}  // namespace detail::schedules

namespace optim {

DEVSEL_INLINE CosineAnnealingLR::CosineAnnealingLR(Optimizer& optimizer, detail::Integer T_max,
                                                   CosineAnnealingOptions options)
    : LRScheduler{{"CosineAnnealingLR",
                   &optimizer,
                   {{"T_max", T_max}, {"eta_min", options.eta_min}},
                   &detail::schedules::check_cosine,
                   &detail::schedules::cosine_rate}} {}

DEVSEL_INLINE CosineAnnealingWarmRestarts::CosineAnnealingWarmRestarts(Optimizer& optimizer,
                                                                       detail::Integer T_0,
                                                                       WarmRestartsOptions options)
    : LRScheduler{
          {"CosineAnnealingWarmRestarts",
           &optimizer,
           {{"T_0", T_0}, {"T_mult", options.T_mult}, {"eta_min", options.eta_min}, {"epoch", 0}},
           &detail::schedules::check_restarts,
           &detail::schedules::restarts_rate,
           &detail::schedules::advance_restarts}} {}

DEVSEL_INLINE void CosineAnnealingWarmRestarts::step(double epoch) {
  detail::Schedule& self = schedule();
  detail::schedules::check_restart_epoch(self.method, epoch);
  self.adopt_groups();
  self.set_rates(epoch);

  self["epoch"] = epoch;
  self.last_epoch = static_cast<std::int64_t>(epoch);
  self.last_lrs = self.group_values("lr");
}

}  // namespace optim
}  // namespace devsel
