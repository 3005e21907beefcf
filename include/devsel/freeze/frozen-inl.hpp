#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <devsel/core/byte_size.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/freeze/frozen.hpp>
#include <devsel/freeze/planner.hpp>
#include <devsel/runtime/selection/cuda_devices.hpp>

namespace devsel {
namespace detail::freezing {

DEVSEL_INLINE void check_evaluates(const nn::ModuleBase& module) {
  if (module.is_training()) {
    fail<Error>(
        "freeze: {} is in training mode, in which dropout and batch norm behave differently; call "
        "eval() first, and for an exported model do so in Python before the export",
        module.type_name());
  }
  for (const auto& [name, child] : module.named_children()) check_evaluates(*child);
}

DEVSEL_INLINE std::string describe(const AnyTensor& x) {
  return x.defined() ? fmt::format("{} {} on {}", x.dtype(), x.shape(), x.device()) : "undefined";
}

DEVSEL_INLINE bool is_alike(const AnyTensor& a, const AnyTensor& b) {
  if (!a.defined() || !b.defined()) return a.defined() == b.defined();
  return a.dtype() == b.dtype() && a.shape() == b.shape() && a.device() == b.device();
}

[[noreturn]] DEVSEL_INLINE void refuse(const Tensors& given, const Tensors& planned) {
  if (given.size() != planned.size())
    fail<Error>("Frozen: the model takes {} tensors, but was given {}", planned.size(),
                given.size());
  const auto [wrong, wanted] = std::ranges::mismatch(given, planned, is_alike);
  fail<ShapeError>(
      "Frozen: input {} is {}, but the model was frozen for {}; freeze it again for that input, or "
      "export it with dynamic_shapes",
      wrong - given.begin(), describe(*wrong), describe(*wanted));
}

DEVSEL_INLINE const AnyTensor& tensor_at(const char* kind, const Tensors& tensors,
                                         std::size_t position) {
  if (position < tensors.size()) return tensors[position];
  fail<Error>("Frozen: there is no {} {} among {}", kind, position, tensors.size());
}

}  // namespace detail::freezing

DEVSEL_INLINE FrozenBase::FrozenBase(detail::freezing::Forward forward,
                                     const std::vector<AnyTensor>& examples, bool is_dynamic) {
  namespace freezing = detail::freezing;
  if (is_dynamic) {
    retracer_ = std::make_shared<freezing::Retracer>();
    retracer_->forward = std::move(forward);
    runners_.push_back(retracer_->plan_for(examples));
    return;
  }

  freezing::Trace trace =
      freezing::Recorder::trace(forward, examples, freezing::device_of(examples));
  forward = nullptr;  // If it owns the model, each weight can now be freed once it is packed.
  runners_.push_back(freezing::plan_runner(std::move(trace), examples, nullptr));
}

DEVSEL_INLINE FrozenBase::FrozenBase(const FrozenBase& other)
    : Printable{}, retracer_{other.retracer_}, threads_{other.threads_} {
  runners_.push_back(std::make_unique<detail::freezing::Runner>(other.runner().plan));
}

DEVSEL_INLINE FrozenBase::FrozenBase(FrozenBase&& other) noexcept = default;
DEVSEL_INLINE FrozenBase::~FrozenBase() = default;

DEVSEL_INLINE FrozenBase& FrozenBase::operator=(FrozenBase other) noexcept {
  retracer_ = std::move(other.retracer_);
  runners_ = std::move(other.runners_);
  threads_ = other.threads_;
  return *this;
}

DEVSEL_INLINE detail::freezing::Runner& FrozenBase::runner() const {
  if (runners_.empty()) throw Error("Frozen: the model has been moved from");
  return *runners_.front();
}

DEVSEL_INLINE const AnyTensor& FrozenBase::any_input(std::size_t position) const {
  return detail::freezing::tensor_at("input", runner().inputs, position);
}

DEVSEL_INLINE const AnyTensor& FrozenBase::any_output(std::size_t position) const {
  return detail::freezing::tensor_at("output", runner().outputs, position);
}

DEVSEL_INLINE void FrozenBase::run() { runner().run(0, runner().plan->steps.size(), threads_); }

DEVSEL_INLINE void FrozenBase::set_num_threads(int count) {
  detail::check_at_least("set_num_threads", "count", count, 1);
  threads_ = count;
}

DEVSEL_INLINE std::vector<AnyTensor> FrozenBase::call(const std::vector<AnyTensor>& inputs) {
  namespace freezing = detail::freezing;
  constexpr std::size_t most_plans = 16;

  auto fitting = std::ranges::find_if(runners_, [&](const auto& each) {
    return std::ranges::equal(inputs, each->inputs, freezing::is_alike);
  });
  if (fitting == runners_.end()) {
    if (retracer_ == nullptr || inputs.size() != runner().inputs.size())
      freezing::refuse(inputs, runner().inputs);
    auto added = retracer_->plan_for(inputs);
    if (runners_.size() == most_plans) runners_.pop_back();
    fitting = runners_.insert(runners_.end(), std::move(added));
  }
  std::rotate(runners_.begin(), fitting, fitting + 1);

  freezing::load_inputs(runner(), inputs);
  run();
  std::vector<AnyTensor> results;
  for (const AnyTensor& output : runner().outputs)
    results.push_back(output.defined() ? output.clone() : output);
  return results;
}

DEVSEL_INLINE Profile FrozenBase::profile(int repeats) {
  detail::check_at_least("profile", "repeats", repeats, 1);
  const detail::freezing::Plan& plan = *runner().plan;
  const auto now = [&] {
    if (plan.device.is_cuda()) cuda::synchronize(plan.device);
    return std::chrono::steady_clock::now();
  };

  std::vector<std::vector<double>> times(plan.steps.size());
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for (std::size_t i = 0; i < times.size(); ++i) {
      const auto start = now();
      runner().run(i, 1, threads_);
      times[i].push_back(std::chrono::duration<double>(now() - start).count());
    }
  }

  Profile profile;
  for (std::size_t i = 0; i < times.size(); ++i) {
    std::ranges::sort(times[i]);
    profile.steps.push_back(
        {plan.steps[i].name, plan.steps[i].shapes, times[i][times[i].size() / 2]});
  }
  return profile;
}

DEVSEL_INLINE std::string FrozenBase::str() const {
  const detail::freezing::Runner& present = runner();
  std::string text = "Frozen(\n";
  for (std::size_t i = 0; i < present.inputs.size(); ++i)
    text += fmt::format("  input {}: {}\n", i, detail::freezing::describe(present.inputs[i]));
  for (const auto& step : present.plan->steps)
    text += fmt::format("  {}: {}\n", step.name, step.shapes);
  for (std::size_t i = 0; i < present.outputs.size(); ++i)
    text += fmt::format("  output {}: {}\n", i, detail::freezing::describe(present.outputs[i]));

  std::size_t constants = 0;
  for (const auto& buffer : present.plan->buffers)
    constants += buffer.constant != nullptr ? buffer.bytes : 0;
  return text + fmt::format("  {} steps, {} of weights and an arena of {}\n)",
                            present.plan->steps.size(), detail::readable_bytes(constants),
                            detail::readable_bytes(present.arena_bytes()));
}

DEVSEL_INLINE std::string Profile::str() const {
  std::string text;
  double total = 0;
  for (const Step& step : steps) {
    text += fmt::format("{:10.1f} µs  {}: {}\n", step.seconds * 1e6, step.name, step.shapes);
    total += step.seconds;
  }
  return text + fmt::format("{:10.1f} µs  in all", total * 1e6);
}

}  // namespace devsel
