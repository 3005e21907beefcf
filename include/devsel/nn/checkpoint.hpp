#pragma once

// Activation checkpointing. The graph is recorded as usual, but each rule that holds tensors is
// dropped, and a second run of the function supplies it when the backward pass gets there.

#include <concepts>
#include <cstddef>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <devsel/autograd/recording.hpp>
#include <devsel/nn/module/module_base.hpp>
#include <devsel/ops/random/generator.hpp>
#include <devsel/runtime/selection/selection.hpp>
#include <devsel/tensor/gradient.hpp>

namespace devsel {
namespace detail {

/// An argument of a checkpointed function, kept without its history.
template <class X>
struct Replayed {
  X value;

  const X& get() const { return value; }
};

template <Element T>
struct Replayed<Tensor<T>> {
  Saved<T> saved;
  bool requires_grad;

  explicit Replayed(const Tensor<T>& x)
      : saved{x}, requires_grad{x.defined() && x.requires_grad()} {}

  Tensor<T> get() const {
    if (!requires_grad) return *saved;

    // Not through requires_grad_, which refuses an expanded tensor. No gradient reaches this leaf.
    const Tensor<T> leaf = saved->detach();
    handle_of(leaf)->is_trainable_leaf = true;
    return leaf;
  }
};

/// One checkpointed call.
template <class Replay>
class Segment {
 public:
  explicit Segment(Replay replay)
      : replay_{std::move(replay)}, generator_{generator()}, device_{get_default_device()} {}

  /// The rule that stands in for the next one that the first run records.
  static Rule stand_in(const std::shared_ptr<Segment>& segment) {
    return Rule{[segment, index = segment->count_++](const Handle* grads, Handle* results) {
      segment->take(index)(grads, results);
    }};
  }

 private:
  Rule take(std::size_t index) {
    if (rules_.empty() || rules_[index].is_released()) run_again();
    return std::exchange(rules_[index], Rule{});
  }

  void run_again() {
    const GradMode recording{true};
    const GeneratorScope same_numbers{generator_};
    const DefaultDevice same_device{device_};
    const AutocastScope same_precision{autocast_};

    std::vector<Rule> rules;
    const auto keep = [&](Rule& rule) { rules.push_back(std::exchange(rule, Rule{})); };
    const RuleInterceptor interceptor{keep, /*is_replay=*/true};
    replay_();

    if (rules.size() != count_) {
      throw Error(
          "checkpoint: the function ran other ops the second time; it must not depend on anything "
          "that has changed since");
    }
    rules_ = std::move(rules);
  }

  Replay replay_;
  Generator generator_;
  Device device_;
  const AutocastMode* autocast_ = autocast_mode;
  std::size_t count_ = 0;
  std::vector<Rule> rules_;
};

}  // namespace detail

/// Returns `function(arguments...)` without keeping what its ops save for backward, which calls it
/// again with the same random numbers. A module is held by reference, and any other function is
/// copied. So the module, and whatever the function refers to, must live until backward has run.
template <class Function, class... Arguments>
auto checkpoint(Function&& function, const Arguments&... arguments) {
  if (!is_grad_enabled()) return function(arguments...);

  constexpr bool is_module = std::derived_from<std::remove_cvref_t<Function>, nn::ModuleBase>;
  static_assert(!is_module || std::is_lvalue_reference_v<Function>,
                "devsel: a checkpointed module must outlive the call");
  using Held = std::conditional_t<is_module, Function, std::decay_t<Function>>;

  auto replay = [held = std::tuple<Held>{function},
                 ... kept = detail::Replayed<Arguments>{arguments}]() mutable {
    [&](const auto&... values) { (void)std::get<0>(held)(values...); }(kept.get()...);
  };
  const auto segment = std::make_shared<detail::Segment<decltype(replay)>>(std::move(replay));
  const auto replace = [&](detail::Rule& rule) { rule = segment->stand_in(segment); };
  const detail::RuleInterceptor interceptor{replace, /*is_replay=*/false};
  return function(arguments...);
}

}  // namespace devsel
