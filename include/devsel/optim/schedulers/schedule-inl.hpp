#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <devsel/core/option_checks.hpp>
#include <devsel/optim/schedulers/schedule.hpp>

namespace devsel::detail {

DEVSEL_INLINE std::size_t Schedule::position(std::string_view name) const {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].name == name) return i;
  }
  fail<Error>("{}: there is no option \"{}\"", method, name);
}

DEVSEL_INLINE double Schedule::for_group(std::string_view name, std::size_t group) const {
  const std::vector<double>& numbers = list(name);
  return numbers[numbers.size() == 1 ? 0 : group];
}

DEVSEL_INLINE const char* Schedule::momentum_name() const {
  const optim::ParamGroup& group = optimizer->param_groups().front();
  if (group.contains("beta1")) return "beta1";
  return group.contains("momentum") ? "momentum" : nullptr;
}

DEVSEL_INLINE void Schedule::step_to(std::int64_t epoch, std::optional<double> metric) {
  adopt_groups();
  if (advance != nullptr) {
    advance(*this, epoch, metric);
  } else {
    set_rates(static_cast<double>(epoch));
  }
  last_epoch = epoch;
  last_lrs = group_values("lr");
}

DEVSEL_INLINE void Schedule::set_rates(double epoch) {
  std::vector<double> rates = group_values("lr");
  for (std::size_t g = 0; g < rates.size(); ++g) rates[g] = rate(*this, epoch, g, rates[g]);
  for (std::size_t g = 0; g < rates.size(); ++g) optimizer->param_groups()[g]["lr"] = rates[g];
}

DEVSEL_INLINE void Schedule::adopt_groups() {
  const auto groups = optimizer->param_groups();
  if (base_lrs.size() == groups.size()) return;
  if (check != nullptr) check(method, *this);

  for (std::size_t g = base_lrs.size(); g < groups.size(); ++g) {
    base_lrs.push_back(groups[g].initial_lr.value_or(groups[g]["lr"]));
    last_lrs.push_back(groups[g]["lr"]);
    if (sets_initial_lr) groups[g].initial_lr = base_lrs[g];
  }
}

DEVSEL_INLINE std::vector<double> Schedule::group_values(const char* option) const {
  std::vector<double> numbers;
  numbers.reserve(optimizer->param_groups().size());
  for (const auto& group : optimizer->param_groups()) numbers.push_back(group[option]);
  return numbers;
}

DEVSEL_INLINE void Schedule::check_count(const char* op, const char* name, double least) const {
  const ScheduleValue& value = values[position(name)];
  for (const double count : value.is_list ? value.list : std::vector<double>{value.number}) {
    if (count >= least && __builtin_fmod(count, 1) == 0) continue;
    fail<Error>("{}: {} must be a whole number of at least {}, not {}", op, name, least, count);
  }
}

DEVSEL_INLINE void Schedule::check_per_group(const char* op, const char* name, double most) const {
  const std::size_t groups = optimizer->param_groups().size();
  if (list(name).size() != 1 && list(name).size() != groups) {
    fail<Error>("{}: {} has {} values, but the optimiser has {} groups", op, name,
                list(name).size(), groups);
  }
  for (const double number : list(name)) {
    check_finite_not_negative(op, name, number);
    if (number > most) fail<Error>("{}: {} must be at most {}, not {}", op, name, most, number);
  }
}

}  // namespace devsel::detail
