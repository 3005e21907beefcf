#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <devsel/autograd/backward.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/optim/master_weights.hpp>
#include <devsel/optim/optimizer.hpp>
#include <devsel/optim/saved_state.hpp>
#include <devsel/tensor/loading.hpp>

namespace devsel::optim {

DEVSEL_INLINE Optimizer::Optimizer(std::string method, const std::vector<AnyTensor>& parameters,
                                   ParamGroup defaults, MomentNames moments)
    : method_{std::move(method)}, defaults_{std::move(defaults)}, moments_{std::move(moments)} {
  if (parameters.empty()) {
    detail::fail<Error>(
        "{}: the list of parameters is empty; does the module list them in members()?", method_);
  }
  detail::check_finite_not_negative(method_.c_str(), "lr", defaults_["lr"]);
  append_group(parameters, ParamGroup(defaults_));
}

DEVSEL_INLINE void Optimizer::step() {
  for (const ParamGroup& group : groups_) check_group(method(), group);

  const NoGrad no_grad;
  ParameterState* next = states_.data();
  std::vector<ParameterState*> active;
  for (const ParamGroup& group : groups_) {
    const MomentNames moments = moments_for(group);
    active.clear();
    ParameterState* const first = next;
    for (const AnyTensor& parameter : group.params()) {
      ParameterState& state = *next++;
      const detail::Handle& grad = handle_of(parameter)->grad;
      if (grad == nullptr) continue;

      if (detail::is_half_precision(parameter.dtype())) {
        detail::follow_parameter(state.parameter, parameter);
        handle_of(state.parameter)->grad = detail::widened(method(), grad);
      }
      for (const char* name : moments) state.ensure_moment(name);
      active.push_back(&state);
    }

    for (ParameterState* state : active) ++state->steps;
    if (!active.empty()) update(active, group);

    for (const ParameterState* state : active) {
      const detail::Handle& parameter =
          handle_of(group.params()[static_cast<std::size_t>(state - first)]);
      if (!detail::is_half_precision(parameter->dtype)) continue;
      detail::round_into(method(), *parameter, *handle_of(state->parameter));
      handle_of(state->parameter)->grad = nullptr;
    }
  }
}

DEVSEL_INLINE void Optimizer::zero_grad(bool set_to_none) {
  for (const ParamGroup& group : groups_) {
    for (const AnyTensor& parameter : group.params())
      detail::clear_grad(*handle_of(parameter), set_to_none);
  }
}

DEVSEL_INLINE void Optimizer::set_lr(double lr) {
  detail::check_finite_not_negative(method(), "lr", lr);
  for (ParamGroup& group : groups_) group["lr"] = lr;
}

DEVSEL_INLINE void Optimizer::add_param_group(
    const std::vector<AnyTensor>& parameters,
    std::initializer_list<std::pair<const char*, GroupOption>> options) {
  ParamGroup group(defaults_);
  for (const auto& [name, value] : options) group[name] = value.value_or(group[name]);
  check_group(method(), group);
  append_group(parameters, std::move(group));
}

DEVSEL_INLINE StateDict Optimizer::state_dict() { return state_with(groups_, true); }

DEVSEL_INLINE void Optimizer::load_state_dict(const StateDict& state) {
  detail::check_method(state, method_);

  // The options come first, since they decide which moments there are.
  std::vector<ParamGroup> groups = groups_;
  for (std::size_t g = 0; g < groups.size(); ++g) read_options(state, g, groups[g]);

  // Version 0.1 saved no method, and no option but "lr".
  StateDict own = state_with(groups, state.contains("method"));

  // The state of a float model has no masters, so they start from the parameters.
  for (std::size_t i = 0; i < states_.size(); ++i) {
    const std::string key = state_key(i, "master");
    if (own.contains(key) && !state.contains(key)) own.erase(key);
  }
  detail::check_loadable(own, state, true, "the optimiser");
  std::vector<std::int64_t> steps(states_.size());
  for (std::size_t i = 0; i < steps.size(); ++i)
    steps[i] = detail::stored_count(state, state_key(i, "step"));

  detail::load_into(own, state);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    for (const auto& [name, value] : groups[g].options()) groups_[g][name] = value;
    groups_[g].initial_lr = groups[g].initial_lr;
  }
  for (std::size_t i = 0; i < steps.size(); ++i) {
    states_[i].steps = steps[i];

    // A moment that the loaded options leave out must start afresh if it is needed again.
    for (const auto& [name, moment] : states_[i].moments) {
      if (own.contains(state_key(i, name.c_str()))) continue;
      detail::fill_with_float("load_state_dict", *handle_of(moment), 0);
    }
  }
}

DEVSEL_INLINE void Optimizer::read_options(const StateDict& state, std::size_t g,
                                           ParamGroup& group) const {
  constexpr const char* op = "load_state_dict";
  for (auto& [name, value] : group.options_) {
    if (state.contains(option_key(g, name)))
      value = detail::stored_double(state, option_key(g, name));
  }
  check_group(op, group);

  group.initial_lr.reset();
  if (const std::string key = option_key(g, "initial_lr"); state.contains(key)) {
    group.initial_lr = detail::stored_double(state, key);
    detail::check_finite_not_negative(op, "initial_lr", *group.initial_lr);
  }

  if (const std::string key = option_key(g, "size"); g > 0 && state.contains(key)) {
    const std::int64_t size = detail::stored_count(state, key);
    if (std::cmp_equal(size, group.params().size())) return;
    detail::fail<ShapeError>(
        "{}: group {} has {} parameters in the state dict and {} in the optimiser", op, g, size,
        group.params().size());
  }
}

DEVSEL_INLINE StateDict Optimizer::state_with(const std::vector<ParamGroup>& groups,
                                              bool has_options) {
  StateDict state;
  if (has_options) detail::put_method(state, method_);

  std::size_t position = 0;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    for (const auto& [name, value] : groups[g].options()) {
      if (has_options || name == "lr") detail::put_number(state, option_key(g, name), value);
    }
    if (groups[g].initial_lr)
      detail::put_number(state, option_key(g, "initial_lr"), *groups[g].initial_lr);
    if (g > 0) {
      const auto size = static_cast<std::int64_t>(groups[g].params().size());
      detail::put_number(state, option_key(g, "size"), size);
    }

    const MomentNames moments = moments_for(groups[g]);
    for (const AnyTensor& parameter : groups[g].params()) {
      detail::put_number(state, state_key(position, "step"), states_[position].steps);
      if (detail::is_half_precision(parameter.dtype())) {
        detail::follow_parameter(states_[position].parameter, parameter);
        state.set(state_key(position, "master"), states_[position].parameter);
      }
      for (const char* name : moments)
        state.set(state_key(position, name), states_[position].ensure_moment(name));
      ++position;
    }
  }
  return state;
}

DEVSEL_INLINE std::string Optimizer::option_key(std::size_t group, const std::string& option) {
  return group == 0 ? option : fmt::format("param_groups.{}.{}", group, option);
}

DEVSEL_INLINE std::string Optimizer::state_key(std::size_t position, const char* field) {
  return fmt::format("state.{}.{}", position, field);
}

DEVSEL_INLINE void Optimizer::check_group(const char* op, const ParamGroup& group) const {
  detail::check_finite_not_negative(op, "lr", group["lr"]);
  check_options(op, group);
}

DEVSEL_INLINE void Optimizer::append_group(const std::vector<AnyTensor>& parameters,
                                           ParamGroup group) {
  std::set<const detail::TensorState*> earlier;
  detail::HalfParameters halves;
  for (const ParamGroup& old : groups_) {
    for (const AnyTensor& parameter : old.params()) {
      earlier.insert(handle_of(parameter).get());
      halves.add(method(), parameter);
    }
  }

  std::set<const detail::TensorState*> seen;
  for (const AnyTensor& parameter : parameters) {
    const std::size_t position = group.params_.size();
    if (!parameter.is_leaf() || !is_floating_point(parameter.dtype())) {
      detail::fail<Error>(
          "{}: parameter {} is not a floating-point leaf; if it came from "
          ".to(device), call requires_grad_() after that",
          method_, position);
    }
    if (earlier.contains(handle_of(parameter).get())) {
      detail::fail<Error>("{}: parameter {} of the new group is in an earlier group too", method_,
                          position);
    }
    if (!seen.insert(handle_of(parameter).get()).second) continue;
    halves.add(method(), parameter);
    group.params_.push_back(parameter);
  }

  // The masters are made first, so that running out of memory changes nothing.
  std::vector<ParameterState> added;
  added.reserve(group.params_.size());
  for (const AnyTensor& parameter : group.params_) added.push_back({detail::master_for(parameter)});
  states_.reserve(states_.size() + added.size());
  groups_.push_back(std::move(group));
  for (ParameterState& state : added) states_.push_back(std::move(state));
}

}  // namespace devsel::optim

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/optim/cuda.cuh>
#endif
