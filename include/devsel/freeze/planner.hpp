#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>

#include <devsel/freeze/passes/arena.hpp>
#include <devsel/freeze/passes/channels_last.hpp>
#include <devsel/freeze/passes/dead_steps.hpp>
#include <devsel/freeze/passes/gpu_epilogue.hpp>
#include <devsel/freeze/passes/lower.hpp>
#include <devsel/freeze/passes/spelled_attention.hpp>
#include <devsel/freeze/passes/spelled_norms.hpp>
#include <devsel/freeze/recorder.hpp>
#include <devsel/freeze/runner.hpp>

namespace devsel::detail::freezing {

inline Device device_of(const Tensors& examples) {
  const auto first = std::ranges::find_if(examples, [](const AnyTensor& x) { return x.defined(); });
  if (first == examples.end()) throw Error("freeze: give an example of each of the model's inputs");
  for (const AnyTensor& example : examples) {
    if (example.defined()) check_same_device("freeze", first->device(), example.device());
  }
  check_has_values("freeze", first->device());
  return first->device();
}

inline void load_inputs(const Runner& runner, const Tensors& inputs) {
  const NoGrad no_grad;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].defined()) runner.inputs[i].copy_(inputs[i]);
  }
}

/// Runs the passes. The runner has the examples as its inputs.
inline std::unique_ptr<Runner> plan_runner(Trace trace, const Tensors& examples,
                                           PackedWeights* shared) {
  remove_dead_steps(trace);
  if (trace.device.is_cpu()) {
    Recogniser::run(trace);
    SpelledAttention::replace(trace);
    SpelledNorms::replace(trace);
    remove_dead_steps(trace);
    fuse_steps(trace);
    ChannelsLastPass::run(trace);
    remove_dead_steps(trace);
  } else {
    GpuEpilogues::fuse(trace);
  }
  Plan plan = Lowering::run(std::move(trace), shared);
  plan_arena(plan);

  // A trial on one thread measures what the kernels need, and starts whatever they start on first
  // use.
  if (plan.device.is_cpu()) {
    Runner trial{{std::shared_ptr<Plan>{}, &plan}};
    load_inputs(trial, examples);
    trial.run(0, plan.steps.size(), 1);
    plan.scratch_bytes = trial.reserved.scratch.peak;
    plan.table_bytes = trial.reserved.tables.peak;
  }

  auto runner = std::make_unique<Runner>(std::make_shared<const Plan>(std::move(plan)));
  load_inputs(*runner, examples);
  return runner;
}

/// Plans a model with dynamic sizes again for each new shape. All its copies share this.
struct Retracer {
  Forward forward;
  const AutocastMode* autocast = autocast_mode;
  PackedWeights packed = {};
  std::mutex mutex = {};

  std::unique_ptr<Runner> plan_for(const Tensors& examples) {
    const std::lock_guard lock{mutex};
    const AutocastScope same_precision{autocast};
    return plan_runner(Recorder::trace(forward, examples, device_of(examples)), examples, &packed);
  }
};

}  // namespace devsel::detail::freezing
