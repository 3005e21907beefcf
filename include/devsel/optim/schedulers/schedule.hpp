#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/optim/optimizer.hpp>

namespace devsel::detail {

/// One of a scheduler's options, or a record of its progress. A flag is 0 or 1.
struct ScheduleValue {
  template <class Number>
  ScheduleValue(const char* key, Number value) : name{key}, number{static_cast<double>(value)} {}
  ScheduleValue(const char* key, std::vector<double> values)
      : name{key}, list{std::move(values)}, is_list{true} {}

  const char* name;
  double number = 0;
  std::vector<double> list;
  bool is_list = false;
};

/// All that a scheduler holds. Every kind has this one type and differs only in its functions, so
/// that the code to copy, save and load them exists once.
struct Schedule {
  /// Throws if a value is out of range. `op` starts the message.
  using Check = void (*)(const char* op, const Schedule& self);

  /// A group's rate at `epoch`. Its rate so far is `lr`, which other schedulers may have changed.
  using Rate = double (*)(const Schedule& self, double epoch, std::size_t group, double lr);

  /// Takes the place of set_rates, for a kind that does more in a step.
  using Advance = void (*)(Schedule& self, std::int64_t epoch, std::optional<double> metric);

  const char* method;
  optim::Optimizer* optimizer;
  std::vector<ScheduleValue> values;
  Check check = nullptr;
  Rate rate = nullptr;
  Advance advance = nullptr;

  std::vector<Schedule> parts = {};      ///< Of SequentialLR.
  std::shared_ptr<void> functions = {};  ///< Of LambdaLR.
  bool sets_initial_lr = true;
  bool sets_momentum = false;

  std::int64_t last_epoch = 0;
  std::vector<double> base_lrs = {};
  std::vector<double> last_lrs = {};

  double operator[](std::string_view name) const { return values[position(name)].number; }
  double& operator[](std::string_view name) { return values[position(name)].number; }
  const std::vector<double>& list(std::string_view name) const {
    return values[position(name)].list;
  }

  /// A group's entry in a list that has one for each group, or one for all.
  double for_group(std::string_view name, std::size_t group) const;

  /// "beta1" or "momentum", whichever the optimiser has, or else null.
  const char* momentum_name() const;

  /// Goes on to the next epoch, or starts if `epoch` is 0. Only ReduceLROnPlateau needs a metric.
  void step_to(std::int64_t epoch, std::optional<double> metric = std::nullopt);

  /// Gives each group its rate for `epoch`. If `rate` throws, nothing changes.
  void set_rates(double epoch);

  /// Notes the base rate of each group that is new to this scheduler.
  void adopt_groups();

  /// Each group's value of an option.
  std::vector<double> group_values(const char* option) const;

  /// Throws unless the number, or each one in the list, is a whole one of at least `least`.
  void check_count(const char* op, const char* name, double least) const;

  /// Throws unless the list has one number for each group or one for all, each from 0 to `most`.
  void check_per_group(const char* op, const char* name, double most) const;

  std::size_t position(std::string_view name) const;
};

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/optim/schedulers/schedule-inl.hpp>
#endif
