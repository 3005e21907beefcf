#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <devsel/core/printable.hpp>
#include <devsel/freeze/forward.hpp>
#include <devsel/freeze/tensors_in.hpp>
#include <devsel/nn/module/module_base.hpp>

namespace devsel {
namespace detail::freezing {

struct Retracer;
class Runner;

/// Throws if the module, or any part of it, is in training mode.
void check_evaluates(const nn::ModuleBase& module);

}  // namespace detail::freezing

/// The time of each step of a frozen model.
struct Profile : detail::Printable {
  struct Step {
    std::string name;
    std::string shapes;
    double seconds;
  };

  std::vector<Step> steps;

  std::string str() const;
};

/// All of a frozen model but its call. One thread may use it at a time. A copy shares the weights,
/// and has inputs, outputs and an arena of its own.
class FrozenBase : public detail::Printable {
 public:
  FrozenBase(const FrozenBase& other);
  FrozenBase(FrozenBase&& other) noexcept;
  FrozenBase& operator=(FrozenBase other) noexcept;
  ~FrozenBase();

  /// The tensors that `run` reads and writes, in the order of the model's arguments and results.
  template <Storable T>
  Tensor<T> input(std::size_t position) const {
    return any_input(position).as<T>();
  }

  template <Storable T>
  Tensor<T> output(std::size_t position) const {
    return any_output(position).as<T>();
  }

  /// On one thread of the CPU, it allocates nothing, takes no lock and makes no system call.
  void run();

  /// The most threads that this copy uses, within `get_num_threads()`.
  void set_num_threads(int count);

  /// Runs the model `repeats` times on its present inputs, and gives each step's median time.
  Profile profile(int repeats = 11);

  /// The plan.
  std::string str() const;

 protected:
  /// If `is_dynamic`, `forward` is kept for other shapes, and its weights must never change.
  FrozenBase(detail::freezing::Forward forward, const std::vector<AnyTensor>& examples,
             bool is_dynamic);

  std::vector<AnyTensor> call(const std::vector<AnyTensor>& inputs);

 private:
  detail::freezing::Runner& runner() const;
  const AnyTensor& any_input(std::size_t position) const;
  const AnyTensor& any_output(std::size_t position) const;

  std::shared_ptr<detail::freezing::Retracer> retracer_;  ///< Null if the shapes are fixed.
  std::vector<std::unique_ptr<detail::freezing::Runner>> runners_;  ///< The present one is first.
  int threads_ = std::numeric_limits<int>::max();
};

/// What `freeze` gives, for a model that returns a Result.
template <class Result>
class Frozen : public FrozenBase {
 public:
  /// `forward` sets `form` to the model's result, without its tensors.
  Frozen(detail::freezing::Forward forward, const std::vector<AnyTensor>& examples, bool is_dynamic,
         const std::optional<Result>& form)
      : FrozenBase{std::move(forward), examples, is_dynamic}, form_{form.value()} {}

  /// Takes what the model took. The results are new tensors, with no gradients.
  template <class... Inputs>
  Result operator()(const Inputs&... inputs) {
    std::tuple<Inputs...> given{inputs...};
    return detail::freezing::with_tensors(form_, call(detail::freezing::take_tensors(given)));
  }

 private:
  Result form_;
};

/// Plans a module for inference, or a function of modules, by running it once on the examples. The
/// result has a snapshot of the weights. A model that is moved in gives them up, which saves
/// memory.
template <class Model, class... Inputs>
auto freeze(Model&& model, const Inputs&... examples) {
  namespace freezing = detail::freezing;
  using Plain = std::remove_cvref_t<Model>;
  using Result = std::remove_cvref_t<decltype(model(examples...))>;
  if constexpr (std::derived_from<Plain, nn::ModuleBase>) freezing::check_evaluates(model);

  std::tuple<Inputs...> arguments{examples...};
  const freezing::Tensors tensors = freezing::take_tensors(arguments);
  const auto form = std::make_shared<std::optional<Result>>();
  const auto forward_of = [&](auto pointer) -> freezing::Forward {
    return [held = std::move(pointer), arguments, form](const freezing::Tensors& inputs) {
      Result result = std::apply(*held, freezing::with_tensors(arguments, inputs));

      freezing::Tensors outputs = freezing::take_tensors(result);
      if (!*form) form->emplace(std::move(result));
      return outputs;
    };
  };

  if constexpr (requires { model.has_dynamic_sizes(); }) {
    if (model.has_dynamic_sizes())
      return Frozen<Result>{forward_of(std::make_shared<Plain>(model.snapshot())), tensors, true,
                            *form};
  }
  if constexpr (std::same_as<Model, Plain>) {
    return Frozen<Result>{forward_of(std::make_shared<Plain>(std::forward<Model>(model))), tensors,
                          false, *form};
  } else {
    return Frozen<Result>{forward_of(&model), tensors, false, *form};
  }
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/freeze/frozen-inl.hpp>
#endif
