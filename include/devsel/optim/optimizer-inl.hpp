#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <devsel/ops/factories/factories.hpp>
#include <devsel/optim/batch.hpp>
#include <devsel/optim/optimizer.hpp>
#include <devsel/tensor/loading.hpp>
#include <devsel/tensor/state_dict.hpp>

namespace devsel {
namespace detail {

DEVSEL_INLINE void check_at_least_zero(const char* optimizer, const char* option, double value) {
  if (value >= 0) return;
  fail<Error>("{}: {} must be at least 0, but it is {}", optimizer, option, value);
}

}  // namespace detail

namespace optim {

DEVSEL_INLINE void Optimizer::step() {
  for (const detail::UpdateBatch& batch : detail::gather_batches(slots_, moment_names_.size())) {
    update(batch);
  }
}

DEVSEL_INLINE void Optimizer::zero_grad(bool set_to_none) {
  for (const auto& slot : slots_) detail::clear_grad(*handle_of(slot.parameter), set_to_none);
}

DEVSEL_INLINE void Optimizer::set_lr(double lr) {
  detail::check_at_least_zero(name_, "lr", lr);
  lr_ = lr;
}

DEVSEL_INLINE StateDict Optimizer::state_dict() {
  StateDict state{{"lr", tensor<double>(lr_, DeviceType::cpu)}};
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    state.set(key(i, "step"), tensor<std::int64_t>(slots_[i].steps, DeviceType::cpu));
    const auto& moments = slots_[i].moments_on_parameter_device(moment_names_.size());
    for (std::size_t m = 0; m < moments.size(); ++m)
      state.set(key(i, moment_names_[m]), moments[m]);
  }
  return state;
}

DEVSEL_INLINE void Optimizer::load_state_dict(const StateDict& state) {
  const StateDict own = state_dict();
  detail::check_loadable(own, state, true, "the optimiser");

  const double rate = detail::with_dtype(state.at("lr"), DType::float64).as<double>().item();
  detail::check_at_least_zero("load_state_dict", "lr", rate);
  std::vector<std::int64_t> steps(slots_.size());
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    steps[i] = state.get<std::int64_t>(key(i, "step")).item();
    if (steps[i] >= 0 && steps[i] < INT64_MAX) continue;
    detail::fail<Error>("load_state_dict: \"{}\" is {}, which cannot be a count of steps",
                        key(i, "step"), steps[i]);
  }

  detail::load_into(own, state);
  lr_ = rate;
  for (std::size_t i = 0; i < slots_.size(); ++i) slots_[i].steps = steps[i];
}

DEVSEL_INLINE Optimizer::Optimizer(const char* name, const std::vector<AnyTensor>& parameters,
                                   double lr, std::vector<const char*> moment_names)
    : name_{name}, moment_names_{std::move(moment_names)} {
  set_lr(lr);
  if (parameters.empty()) {
    detail::fail<Error>(
        "{}: the list of parameters is empty; does the module list them in members()?", name);
  }

  std::set<const detail::TensorState*> seen;
  for (const AnyTensor& parameter : parameters) {
    if (!parameter.is_leaf() || !detail::is_differentiable(parameter.dtype())) {
      detail::fail<Error>(
          "{}: parameter {} is not a floating-point leaf of 32 or 64 bits; if it came from "
          ".to(device), call requires_grad_() after that",
          name, slots_.size());
    }
    if (seen.insert(handle_of(parameter).get()).second) slots_.push_back({parameter});
  }
}

DEVSEL_INLINE std::string Optimizer::key(std::size_t position, const char* field) {
  return fmt::format("state.{}.{}", position, field);
}

}  // namespace optim
}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/optim/cuda.cuh>
#endif
