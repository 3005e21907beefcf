#pragma once

// Schedulers that multiply the rates by factors. All but LambdaLR start from the optimiser's
// present rates at each step, so several of them can be chained on one optimiser.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <devsel/optim/schedulers/scheduler.hpp>

namespace devsel::optim {

struct StepLROptions {
  double gamma = 0.1;
};

/// Multiplies the rates by `gamma` every `step_size` epochs.
class StepLR : public LRScheduler {
 public:
  StepLR(Optimizer& optimizer, detail::Integer step_size, StepLROptions options = {});
};

/// Multiplies the rates by `gamma` at each milestone.
class MultiStepLR : public LRScheduler {
 public:
  MultiStepLR(Optimizer& optimizer, const Milestones& milestones, StepLROptions options = {});
};

/// Multiplies the rates by `gamma` every epoch.
class ExponentialLR : public LRScheduler {
 public:
  ExponentialLR(Optimizer& optimizer, double gamma);
};

struct ConstantLROptions {
  double factor = 1.0 / 3;
  detail::Integer total_iters = 5;
};

/// Scales the rates by `factor` for the first `total_iters` epochs.
class ConstantLR : public LRScheduler {
 public:
  explicit ConstantLR(Optimizer& optimizer, ConstantLROptions options = {});
};

struct LinearLROptions {
  double start_factor = 1.0 / 3;
  double end_factor = 1;
  detail::Integer total_iters = 5;
};

/// Scales the rates by a factor that goes from `start_factor` to `end_factor` in `total_iters`
/// epochs.
class LinearLR : public LRScheduler {
 public:
  explicit LinearLR(Optimizer& optimizer, LinearLROptions options = {});
};

/// Sets each rate to its initial value times `function(epoch)`. It takes one function, or a list
/// with one for each group. The functions are not part of the saved state.
class LambdaLR : public LRScheduler {
 public:
  template <std::invocable<std::int64_t> Function>
  LambdaLR(Optimizer& optimizer, Function function)
      : LambdaLR{optimizer, std::vector<Function>{std::move(function)}} {}

  template <std::invocable<std::int64_t> Function = std::function<double(std::int64_t)>>
  LambdaLR(Optimizer& optimizer, std::vector<Function> functions)
      : LRScheduler{{.method = "LambdaLR",
                     .optimizer = &optimizer,
                     .values = {},
                     .check = &check<Function>,
                     .rate = &rate<Function>,
                     .functions = std::make_shared<std::vector<Function>>(std::move(functions))}} {}

 private:
  template <class Function>
  static std::vector<Function>& functions_of(const detail::Schedule& self) {
    return *static_cast<std::vector<Function>*>(self.functions.get());
  }

  template <class Function>
  static void check(const char* op, const detail::Schedule& self) {
    const std::size_t count = functions_of<Function>(self).size();
    const std::size_t groups = self.optimizer->param_groups().size();
    if (count == 1 || count == groups) return;
    detail::fail<Error>("{}: there are {} functions, but the optimiser has {} groups", op, count,
                        groups);
  }

  template <class Function>
  static double rate(const detail::Schedule& self, double epoch, std::size_t group, double /*lr*/) {
    // std::invoke lets a function take an int with no warning about the conversion.
    std::vector<Function>& functions = functions_of<Function>(self);
    const auto factor =
        std::invoke(functions[functions.size() == 1 ? 0 : group], static_cast<std::int64_t>(epoch));
    return self.base_lrs[group] * static_cast<double>(factor);
  }
};

}  // namespace devsel::optim

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/optim/schedulers/factors-inl.hpp>
#endif
