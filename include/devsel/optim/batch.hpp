#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <devsel/autograd/in_place.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/optim/cpu.hpp>
#include <devsel/optim/parameter_state.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

/// Parameters that one launch can update.
class UpdateBatch {
 public:
  explicit UpdateBatch(optim::ParameterState& first) : states_{&first} {}

  DType dtype() const { return states_.front()->parameter.dtype(); }

  /// The number of the step to be taken, from 1.
  std::int64_t step() const { return states_.front()->steps; }

  std::size_t size() const { return states_.size(); }

  /// Adds the parameter, or returns false if it cannot share this batch's launch.
  bool try_add(optim::ParameterState& state) {
    if (state.steps != step()) return false;

    const TensorState& parameter = *handle_of(state.parameter);
    if (!can_share_launch(*handle_of(states_.front()->parameter), parameter)) return false;
    // Tied weights may be distinct tensors over the same memory, and must not race.
    for (const optim::ParameterState* member : states_) {
      if (share_memory(*handle_of(member->parameter), parameter)) return false;
    }
    states_.push_back(&state);
    return true;
  }

  template <class Method, class T>
  void update(const char* op, const std::vector<const char*>& moments,
              const typename Method::template Of<T>& rule) const {
    // A non-contiguous parameter is always alone in its batch, so only the first can need a copy.
    const Handle& first = handle_of(states_.front()->parameter);
    const Handle first_values = as_contiguous(op, first);

    std::vector<Handle> grads;
    grads.reserve(states_.size());
    for (const auto* state : states_)
      grads.push_back(as_contiguous(op, handle_of(state->parameter)->grad));

    Launch launch{op, first->device()};
    Update<Method, T> kernel{{}, rule};
    for (std::size_t i = 0; i < states_.size(); ++i) {
      const TensorState& values = i == 0 ? *first_values : *handle_of(states_[i]->parameter);
      UpdatePointers<Method, T> data{launch.write<T>(values), launch.read<T>(*grads[i]), {}};
      T** moment = data.moments;
      for (const char* name : moments) {
        *moment++ = launch.write<T>(*handle_of(states_[i]->moment(name)));
      }
      kernel.tensors.add(data, values.layout.numel());
    }
    launch.run(kernel);
    if (first_values != first) copy_on_device(op, *first, *first_values);

    for (optim::ParameterState* state : states_) {
      handle_of(state->parameter)->storage->bump_version();
    }
  }

 private:
  static bool can_share_launch(const TensorState& a, const TensorState& b) {
    return a.dtype == b.dtype && a.device() == b.device() && a.layout.is_contiguous() &&
           b.layout.is_contiguous();
  }

  std::vector<optim::ParameterState*> states_;
};

inline std::vector<UpdateBatch> gather_batches(const std::vector<optim::ParameterState*>& states,
                                               std::size_t capacity = tensors_per_launch) {
  std::vector<UpdateBatch> batches;
  for (optim::ParameterState* state : states) {
    auto batch = batches.begin();
    while (batch != batches.end() && (batch->size() == capacity || !batch->try_add(*state)))
      ++batch;
    if (batch == batches.end()) batches.emplace_back(*state);
  }
  return batches;
}

}  // namespace devsel::detail
