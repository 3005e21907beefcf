#pragma once

#include <cstddef>

#include <devsel/core/option_checks.hpp>
#include <devsel/optim/schedulers/factors.hpp>

namespace devsel {
namespace detail::schedules {

inline void check_gamma(const char* op, const Schedule& self) {
  check_finite_not_negative(op, "gamma", self["gamma"]);
}

inline void check_step(const char* op, const Schedule& self) {
  self.check_count(op, "step_size", 1);
  check_gamma(op, self);
}

inline double step_rate(const Schedule& self, double epoch, std::size_t /*group*/, double lr) {
  return epoch > 0 && __builtin_fmod(epoch, self["step_size"]) == 0 ? lr * self["gamma"] : lr;
}

inline void check_multi_step(const char* op, const Schedule& self) {
  self.check_count(op, "milestones", 0);
  check_gamma(op, self);
}

inline double multi_step_rate(const Schedule& self, double epoch, std::size_t /*group*/,
                              double lr) {
  for (const double milestone : self.list("milestones")) {
    if (milestone == epoch) lr *= self["gamma"];
  }
  return lr;
}

inline double exponential_rate(const Schedule& self, double epoch, std::size_t /*group*/,
                               double lr) {
  return epoch > 0 ? lr * self["gamma"] : lr;
}

inline void check_constant(const char* op, const Schedule& self) {
  check_fraction(op, "factor", self["factor"]);
  self.check_count(op, "total_iters", 0);
}

inline double constant_rate(const Schedule& self, double epoch, std::size_t group, double lr) {
  if (epoch == 0) return lr * self["factor"];
  if (epoch != self["total_iters"]) return lr;
  return self["factor"] == 0 ? self.base_lrs[group] : lr / self["factor"];
}

inline void check_linear(const char* op, const Schedule& self) {
  check_fraction(op, "start_factor", self["start_factor"]);
  if (self["start_factor"] == 0) fail<Error>("{}: start_factor must be above 0, but it is 0", op);
  check_fraction(op, "end_factor", self["end_factor"]);
  self.check_count(op, "total_iters", 0);
}

inline double linear_rate(const Schedule& self, double epoch, std::size_t /*group*/, double lr) {
  const double start = self["start_factor"];
  if (epoch == 0) return lr * start;
  if (epoch > self["total_iters"]) return lr;

  // In this form, an end_factor of 0 gives exactly 0 and never a negative rate.
  const auto factor = [&](double at) {
    const double progress = at / self["total_iters"];
    return (start * (1 - progress)) + (self["end_factor"] * progress);
  };
  return lr * (factor(epoch) / factor(epoch - 1));
}

}  // namespace detail::schedules

namespace optim {

DEVSEL_INLINE StepLR::StepLR(Optimizer& optimizer, detail::Integer step_size, StepLROptions options)
    : LRScheduler{{"StepLR",
                   &optimizer,
                   {{"step_size", step_size}, {"gamma", options.gamma}},
                   &detail::schedules::check_step,
                   &detail::schedules::step_rate}} {}

DEVSEL_INLINE MultiStepLR::MultiStepLR(Optimizer& optimizer, const Milestones& milestones,
                                       StepLROptions options)
    : LRScheduler{{"MultiStepLR",
                   &optimizer,
                   {{"milestones", milestones.values}, {"gamma", options.gamma}},
                   &detail::schedules::check_multi_step,
                   &detail::schedules::multi_step_rate}} {}

DEVSEL_INLINE ExponentialLR::ExponentialLR(Optimizer& optimizer, double gamma)
    : LRScheduler{{"ExponentialLR",
                   &optimizer,
                   {{"gamma", gamma}},
                   &detail::schedules::check_gamma,
                   &detail::schedules::exponential_rate}} {}

DEVSEL_INLINE ConstantLR::ConstantLR(Optimizer& optimizer, ConstantLROptions options)
    : LRScheduler{{"ConstantLR",
                   &optimizer,
                   {{"factor", options.factor}, {"total_iters", options.total_iters}},
                   &detail::schedules::check_constant,
                   &detail::schedules::constant_rate}} {}

DEVSEL_INLINE LinearLR::LinearLR(Optimizer& optimizer, LinearLROptions options)
    : LRScheduler{{"LinearLR",
                   &optimizer,
                   {{"start_factor", options.start_factor},
                    {"end_factor", options.end_factor},
                    {"total_iters", options.total_iters}},
                   &detail::schedules::check_linear,
                   &detail::schedules::linear_rate}} {}

}  // namespace optim
}  // namespace devsel
