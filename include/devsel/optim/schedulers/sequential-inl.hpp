#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <devsel/optim/schedulers/sequential.hpp>

namespace devsel {
namespace detail::schedules {

inline void check_sequence(const char* op, const Schedule& self) {
  const std::vector<double>& milestones = self.list("milestones");
  if (milestones.size() + 1 != self.parts.size()) {
    fail<Error>("{}: there must be one more scheduler than milestones, but there are {} and {}", op,
                self.parts.size(), milestones.size());
  }
  self.check_count(op, "milestones", 0);
  for (std::size_t i = 1; i < milestones.size(); ++i) {
    if (milestones[i - 1] <= milestones[i]) continue;
    fail<Error>("{}: the milestones must be in order, but {} follows {}", op, milestones[i],
                milestones[i - 1]);
  }
  for (const Schedule& part : self.parts) {
    if (part.optimizer != self.optimizer)
      fail<Error>("{}: {} has another optimiser", op, part.method);
  }
}

inline void advance_sequence(Schedule& self, std::int64_t epoch, std::optional<double> metric) {
  // Every part must see a new group's rate before any of them changes it.
  for (Schedule& part : self.parts) part.adopt_groups();

  const std::vector<double>& milestones = self.list("milestones");
  const auto now = static_cast<double>(epoch);
  std::size_t passed = 0;
  while (passed < milestones.size() && milestones[passed] <= now) ++passed;

  Schedule& part = self.parts[passed];
  const bool starts = epoch == 0 || (passed > 0 && milestones[passed - 1] == now);
  if (!starts) return part.step_to(part.last_epoch + 1, metric);

  // At epoch 0, this undoes what constructing the parts did to the rates.
  const std::vector<double>& rates = epoch == 0 ? self.base_lrs : part.base_lrs;
  const auto groups = self.optimizer->param_groups();
  for (std::size_t g = 0; g < groups.size(); ++g) groups[g]["lr"] = rates[g];
  part.step_to(0);
}

}  // namespace detail::schedules

namespace optim {

DEVSEL_INLINE SequentialLR::SequentialLR(Optimizer& optimizer,
                                         std::span<const LRScheduler> schedulers,
                                         const Milestones& milestones)
    : LRScheduler{joined(optimizer, schedulers, milestones)} {}

DEVSEL_INLINE detail::Schedule SequentialLR::joined(Optimizer& optimizer,
                                                    std::span<const LRScheduler> schedulers,
                                                    const Milestones& milestones) {
  detail::Schedule whole{.method = "SequentialLR",
                         .optimizer = &optimizer,
                         .values = {{"milestones", milestones.values}},
                         .check = &detail::schedules::check_sequence,
                         .advance = &detail::schedules::advance_sequence};
  for (const LRScheduler& scheduler : schedulers) whole.parts.push_back(scheduler.schedule_);
  return whole;
}

}  // namespace optim
}  // namespace devsel
