#pragma once

// Schedules as they are written in PyTorch and in devsel.

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::schedules {

inline constexpr int epochs = 16;

/// The schedulers of one optimiser.
struct Chain {
  std::vector<optim::LRScheduler> schedulers;
  std::optional<optim::ReduceLROnPlateau> plateau = {};

  /// The metric is 3 + sin(epoch).
  void step(int epoch) {
    for (optim::LRScheduler& scheduler : schedulers) scheduler.step();
    if (plateau) plateau->step(3 + std::sin(epoch));
  }
};

struct Example {
  const char* python;  ///< `L` is torch.optim.lr_scheduler, and `o` has two groups.
  std::function<Chain(optim::Optimizer&)> make;
};

inline std::vector<Example> examples() {
  using namespace optim;
  return {
      {"L.StepLR(o, 3)", [](Optimizer& o) { return Chain{{StepLR{o, 3}}}; }},
      {"L.MultiStepLR(o, [5, 0, 2, 5], 0.5)",
       [](Optimizer& o) { return Chain{{MultiStepLR{o, {5, 0, 2, 5}, {.gamma = 0.5}}}}; }},
      {"L.ConstantLR(o), L.ExponentialLR(o, 0.9)",
       [](Optimizer& o) { return Chain{{ConstantLR{o}, ExponentialLR{o, 0.9}}}; }},
      {"L.LinearLR(o, 1.0, 0.0, 7)", [](Optimizer& o) { return Chain{{LinearLR{o, {1, 0, 7}}}}; }},
      {"L.CosineAnnealingLR(o, 5, 0.01)",
       [](Optimizer& o) { return Chain{{CosineAnnealingLR{o, 5, {.eta_min = 0.01}}}}; }},
      {"L.LinearLR(o), L.CosineAnnealingLR(o, 9)",
       [](Optimizer& o) { return Chain{{LinearLR{o}, CosineAnnealingLR{o, 9}}}; }},
      {"L.CosineAnnealingWarmRestarts(o, 5)",
       [](Optimizer& o) { return Chain{{CosineAnnealingWarmRestarts{o, 5}}}; }},
      {"L.CosineAnnealingWarmRestarts(o, 2, 2, 0.01)",
       [](Optimizer& o) { return Chain{{CosineAnnealingWarmRestarts{o, 2, {2, 0.01}}}}; }},
      {"L.ConstantLR(o), L.LambdaLR(o, lambda e: 1 / (1 + e))",
       [](Optimizer& o) {
         return Chain{{ConstantLR{o}, LambdaLR{o, [](int e) { return 1.0 / (1 + e); }}}};
       }},
      {"L.LambdaLR(o, [lambda e: e // 3, lambda e: 0.9 ** e])",
       [](Optimizer& o) {
         const auto stairs = [](std::int64_t e) { return e / 3; };
         return Chain{{LambdaLR{o, {stairs, [](std::int64_t e) { return std::pow(0.9, e); }}}}};
       }},
      {"L.OneCycleLR(o, 0.5, 16)",
       [](Optimizer& o) { return Chain{{OneCycleLR{o, 0.5, {.total_steps = 16}}}}; }},
      {"L.OneCycleLR(o, [0.5, 2], None, 4, 4, 0.25, 'linear', True, [0.5, 0.6], 0.9, 10, 5, True)",
       [](Optimizer& o) {
         const OneCycleOptions options{{},  4,  4, 0.25, AnnealStrategy::linear, true, {0.5, 0.6},
                                       0.9, 10, 5, true};
         return Chain{{OneCycleLR{o, {0.5, 2}, options}}};
       }},
      {"L.OneCycleLR(o, 1, 20, cycle_momentum=False)",
       [](Optimizer& o) {
         return Chain{{OneCycleLR{o, 1, {.total_steps = 20, .cycle_momentum = false}}}};
       }},
      {"L.ExponentialLR(o, 0.9), L.ReduceLROnPlateau(o, patience=2)",
       [](Optimizer& o) {
         return Chain{{ExponentialLR{o, 0.9}}, ReduceLROnPlateau{o, {.patience = 2}}};
       }},
      {"L.ReduceLROnPlateau(o, 'max', 0.5, 1, 0.3, 'abs', 2, [0.1, 0], 0.05)",
       [](Optimizer& o) {
         const PlateauOptions options{PlateauMode::max,   0.5, 1,        0.3,
                                      ThresholdMode::abs, 2,   {0.1, 0}, 0.05};
         return Chain{{}, ReduceLROnPlateau{o, options}};
       }},
      {"L.SequentialLR(o, [L.LinearLR(o, 0.1), L.CosineAnnealingLR(o, 6), L.ConstantLR(o)], [4, "
       "9])",
       [](Optimizer& o) {
         const LinearLR warmup{o, {.start_factor = 0.1}};
         return Chain{{SequentialLR{o, {warmup, CosineAnnealingLR{o, 6}, ConstantLR{o}}, {4, 9}}}};
       }},
      {"L.SequentialLR(o, [L.LinearLR(o, total_iters=0), L.StepLR(o, 4)], [0])",
       [](Optimizer& o) {
         const std::vector<LRScheduler> parts{LinearLR{o, {.total_iters = 0}}, StepLR{o, 4}};
         return Chain{{SequentialLR{o, parts, std::vector{0}}}};
       }},
      {"L.SequentialLR(o, [L.OneCycleLR(o, 2, 9), L.CosineAnnealingWarmRestarts(o, 3)], [9])",
       [](Optimizer& o) {
         const OneCycleLR cycle{o, 2, {.total_steps = 9}};
         return Chain{{SequentialLR{o, {cycle, CosineAnnealingWarmRestarts{o, 3}}, {9}}}};
       }},
  };
}

/// An optimiser with a group for each rate.
template <class Method>
Method with_rates(double first, double second) {
  Method optimizer{{zeros({1}, "cpu").requires_grad_()}, {.lr = first}};
  optimizer.add_param_group({zeros({1}, "cpu").requires_grad_()}, {.lr = second});
  return optimizer;
}

/// Each group's rate and momentum, before each step from `first` to `last`.
inline std::vector<double> trace(const optim::Optimizer& optimizer, Chain& chain, int first,
                                 int last) {
  std::vector<double> values;
  for (int epoch = first; epoch < last; ++epoch) {
    for (const optim::ParamGroup& group : optimizer.param_groups()) {
      values.push_back(group["lr"]);
      values.push_back(group[group.contains("beta1") ? "beta1" : "momentum"]);
    }
    chain.step(epoch);
  }
  return values;
}

}  // namespace devsel::test::schedules
