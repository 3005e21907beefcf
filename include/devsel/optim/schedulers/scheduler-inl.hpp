#pragma once

// In a saved state, the keys of SequentialLR's parts start with "schedulers.N.".

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include <devsel/core/option_checks.hpp>
#include <devsel/optim/saved_state.hpp>
#include <devsel/optim/schedulers/scheduler.hpp>

namespace devsel {
namespace detail {

inline std::string part_prefix(const std::string& prefix, std::size_t part) {
  return prefix + "schedulers." + std::to_string(part) + ".";
}

/// The optimiser's options that a schedule sets.
inline std::vector<const char*> scheduled_options(const Schedule& schedule) {
  if (!schedule.sets_momentum || schedule.momentum_name() == nullptr) return {"lr"};
  return {"lr", schedule.momentum_name()};
}

inline void put_schedule(StateDict& state, const std::string& prefix, const Schedule& schedule) {
  put_method(state, schedule.method, prefix + "method");
  for (const ScheduleValue& value : schedule.values) {
    if (value.is_list) {
      put_list(state, prefix + value.name, value.list);
    } else {
      put_number(state, prefix + value.name, value.number);
    }
  }

  // Groups that were added since the last step start from their present rates.
  std::vector<double> base_lrs = schedule.group_values("lr");
  std::vector<double> last_lrs = base_lrs;
  for (std::size_t g = 0; g < base_lrs.size() && g < schedule.base_lrs.size(); ++g) {
    base_lrs[g] = schedule.base_lrs[g];
    last_lrs[g] = schedule.last_lrs[g];
  }
  put_number(state, prefix + "last_epoch", schedule.last_epoch);
  put_list(state, prefix + "base_lrs", base_lrs);
  put_list(state, prefix + "last_lr", last_lrs);

  for (const char* option : scheduled_options(schedule)) {
    put_list(state, prefix + "optimizer." + option, schedule.group_values(option));
  }
  for (std::size_t i = 0; i < schedule.parts.size(); ++i) {
    put_schedule(state, part_prefix(prefix, i), schedule.parts[i]);
  }
}

/// Reads the lists among the options, whose lengths may differ from those that the schedule has.
inline void read_lists(const StateDict& state, const std::string& prefix, Schedule& schedule) {
  check_method(state, schedule.method, prefix + "method");
  for (ScheduleValue& value : schedule.values) {
    const std::string key = prefix + value.name;
    if (value.is_list && state.contains(key)) value.list = stored_list(state, key);
  }
  for (std::size_t i = 0; i < schedule.parts.size(); ++i) {
    read_lists(state, part_prefix(prefix, i), schedule.parts[i]);
  }
}

/// Reads and checks the rest, from a state that has the right keys and shapes. The optimiser's
/// options go to `groups`.
inline void read_schedule(const StateDict& state, const std::string& prefix, Schedule& schedule,
                          std::vector<optim::ParamGroup>& groups) {
  const auto read_rates = [&](const std::string& key) {
    std::vector<double> rates = stored_list(state, key);
    for (const double rate : rates) check_finite_not_negative("load_state_dict", key.c_str(), rate);
    return rates;
  };

  for (ScheduleValue& value : schedule.values) {
    if (!value.is_list) value.number = stored_double(state, prefix + value.name);
  }
  if (schedule.check != nullptr) schedule.check("load_state_dict", schedule);
  schedule.last_epoch = stored_count(state, prefix + "last_epoch");
  schedule.base_lrs = read_rates(prefix + "base_lrs");
  schedule.last_lrs = read_rates(prefix + "last_lr");

  for (const char* option : scheduled_options(schedule)) {
    const std::vector<double> numbers = read_rates(prefix + "optimizer." + option);
    for (std::size_t g = 0; g < groups.size(); ++g) groups[g][option] = numbers[g];
  }
  for (std::size_t i = 0; i < schedule.parts.size(); ++i) {
    read_schedule(state, part_prefix(prefix, i), schedule.parts[i], groups);
  }
}

}  // namespace detail

namespace optim {

DEVSEL_INLINE Milestones::Milestones(std::initializer_list<detail::Integer> list) {
  for (const std::int64_t epoch : list) values.push_back(static_cast<double>(epoch));
}

DEVSEL_INLINE LRScheduler::LRScheduler(detail::Schedule start) : schedule_{std::move(start)} {
  schedule_.step_to(0);
}

DEVSEL_INLINE StateDict LRScheduler::state_dict() const {
  StateDict state;
  detail::put_schedule(state, "", schedule_);
  return state;
}

DEVSEL_INLINE void LRScheduler::load_state_dict(const StateDict& state) {
  detail::Schedule loaded = schedule_;
  detail::read_lists(state, "", loaded);
  StateDict expected;
  detail::put_schedule(expected, "", loaded);
  detail::check_loadable(expected, state, true, "the scheduler");

  const auto own_groups = loaded.optimizer->param_groups();
  std::vector<ParamGroup> groups;
  groups.reserve(own_groups.size());
  for (const ParamGroup& group : own_groups) groups.emplace_back(group);
  detail::read_schedule(state, "", loaded, groups);

  // Value by value, so that references to the groups' options and parameters stay valid.
  for (std::size_t g = 0; g < groups.size(); ++g) {
    for (const auto& [name, value] : groups[g].options()) own_groups[g][name] = value;
  }
  schedule_ = std::move(loaded);
}

}  // namespace optim
}  // namespace devsel
