#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <devsel/ops/join/join.hpp>
#include <devsel/ops/random/dropout.hpp>
#include <devsel/ops/recurrent/recurrent.hpp>

namespace devsel::detail {

struct RecurrentPlan {
  std::int64_t directions = 1;
  double dropout = 0;  ///< Between layers.
};

/// `change(part)` for each defined part of a state.
template <class T, class Change>
nn::LSTMState<T> with_each_part(const nn::LSTMState<T>& state, Change change) {
  return {state.h.defined() ? change(state.h) : state.h,
          state.c.defined() ? change(state.c) : state.c};
}

/// Like recur, for a stack of layers. `weights`, and the first dimension of a state, go through
/// each direction of each layer.
template <class Cell, class T>
nn::RecurrentOutput<T, nn::LSTMState<T>> recur_layers(
    Tensor<T> x, const nn::LSTMState<T>& start, const std::vector<nn::RecurrentWeights<T>>& weights,
    RecurrentPlan plan) {
  std::vector<Tensor<T>> hidden;
  std::vector<Tensor<T>> memory;
  while (hidden.size() < weights.size()) {
    if (!hidden.empty()) x = dropout(x, plan.dropout);
    std::vector<Tensor<T>> outputs;
    for (std::int64_t direction = 0; direction < plan.directions; ++direction) {
      const std::size_t i = hidden.size();
      const auto own_start = with_each_part(start, [&](const Tensor<T>& part) { return part[i]; });
      const auto [output, end] = recur<T, Cell>(x, own_start, weights[i], direction == 1);
      outputs.push_back(output);
      hidden.push_back(end.h);
      memory.push_back(end.c);
    }
    x = outputs.size() == 1 ? outputs.front() : cat(outputs, 2);
  }
  return {x, {stack(hidden), memory.front().defined() ? stack(memory) : Tensor<T>{}}};
}

}  // namespace devsel::detail
