#pragma once

#include <concepts>
#include <cstdint>
#include <vector>

#include <devsel/backend/cpu/loops/grid.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/matmul/matmul.hpp>
#include <devsel/ops/matmul/repeated_product.hpp>
#include <devsel/ops/recurrent/recurrent.hpp>
#include <devsel/tensor/gradient.hpp>

namespace devsel::detail {

/// The steps of one layer, recorded as one op. The input's projection, and the gradients of both
/// weights, are each one product for all the steps.
template <class T, class Cell>
class Recurrence {
 public:
  static constexpr bool is_lstm = std::same_as<Cell, LstmCell>;
  static constexpr bool is_gru = std::same_as<Cell, GruCell>;

  /// It takes over the memory of `projected`, which is [steps, batch, gates * hidden].
  Recurrence(const Tensor<T>& projected, const nn::LSTMState<T>& start, const Tensor<T>& weight,
             bool is_reversed)
      : steps_{projected.size(0)},
        grid_{projected.size(1), weight.size(1), 4 * Cell::gates},
        is_reversed_{is_reversed},
        weight_{weight},
        gates_{projected.detach()},
        hidden_{history(start.h)},
        memory_{is_lstm || is_gru ? history(start.c) : hidden_} {}

  void run(const Tensor<T>& bias) const {
    const RepeatedProduct<T> times_weight{Cell::name, weight_->t(), steps_};
    for (std::int64_t turn = 0; turn < steps_; ++turn) {
      const std::int64_t step = step_at(turn);
      const Tensor<T> recurrent = times_weight(hidden_[before(step)], bias);

      Launch launch{Cell::name, gates_.device()};

      launch.run(CellStep<Cell, T>{{}, grid_, state_at<T>(launch, step), launch.read(recurrent)});
    }
  }

  /// Copies, which the caller may change in place.
  Tensor<T> outputs() const { return hidden_.narrow(0, after(0), steps_).clone(); }
  Tensor<T> last_memory() const { return memory_[after(step_at(steps_ - 1))].clone(); }

  /// From the gradients of those two, to those of the projection, h, c, the weight and the bias.
  void operator()(const Handle* grads, Handle* results) const {
    const Device device = gates_.device();
    const Shape state_shape{grid_.rows, grid_.columns};
    const Tensor<T> from_outputs =
        grads[0] ? Tensor<T>{grads[0]}.contiguous() : zeros<T>(state_shape.with(0, steps_), device);
    const Tensor<T> carried =
        is_lstm && grads[1] ? Tensor<T>{grads[1]}.clone() : zeros<T>(state_shape, device);
    const Tensor<T> input_gates = empty_like(gates_);
    const Tensor<T> hidden_gates = is_gru ? empty_like(gates_) : input_gates;

    const RepeatedProduct<T> times_weight{Cell::name, *weight_, steps_};
    Tensor<T> recurrent = zeros<T>(state_shape, device);
    for (std::int64_t turn = steps_ - 1; turn >= 0; --turn) {
      const std::int64_t step = step_at(turn);
      Launch launch{Cell::name, device};

      launch.run(CellStepGradient<Cell, T>{
          {},
          grid_,
          state_at<const T>(launch, step),
          {row_of<const T>(launch, from_outputs, step), launch.read(recurrent),
           launch.write(carried), row_of<T>(launch, input_gates, step * Cell::gates),
           row_of<T>(launch, hidden_gates, step * Cell::gates)}});
      recurrent = times_weight(hidden_gates[step]);
    }

    const Tensor<T> previous = hidden_.narrow(0, before(0), steps_).flatten(0, 1);
    results[0] = handle_of(input_gates);
    results[1] = handle_of(is_gru ? recurrent + carried : recurrent);
    results[2] = handle_of(carried);
    results[3] = handle_of(product(Cell::name, hidden_gates.flatten(0, 1).t(), previous));
    results[4] = handle_of(hidden_gates);
  }

 private:
  // A history has the state before and after each step, in the order of time.
  std::int64_t step_at(std::int64_t turn) const { return is_reversed_ ? steps_ - 1 - turn : turn; }
  std::int64_t before(std::int64_t step) const { return is_reversed_ ? step + 1 : step; }
  std::int64_t after(std::int64_t step) const { return is_reversed_ ? step : step + 1; }

  Tensor<T> history(const Tensor<T>& start) const {
    Tensor<T> states =
        allocate<T>(Cell::name, {steps_ + 1, grid_.rows, grid_.columns}, gates_.device());
    const Tensor<T> first = states[before(step_at(0))];
    start.defined() ? first.copy_(start.detach()) : first.zero_();
    return states;
  }

  template <class Element>
  Element* row_of(Launch& launch, const Tensor<T>& states, std::int64_t position) const {
    return launch.at<Element>(states, position * grid_.rows * grid_.columns);
  }

  template <class Element>
  CellState<Element> state_at(Launch& launch, std::int64_t step) const {
    const auto row = [&](const Tensor<T>& states, std::int64_t position) {
      return row_of<Element>(launch, states, position);
    };
    return {row(gates_, step * Cell::gates), row(hidden_, before(step)), row(hidden_, after(step)),
            row(memory_, before(step)), row(memory_, after(step))};
  }

  std::int64_t steps_;
  Grid grid_;
  bool is_reversed_;
  Saved<T> weight_;
  Tensor<T> gates_;
  Tensor<T> hidden_;
  Tensor<T> memory_;
};

template <FloatingPoint T, class Cell>
nn::RecurrentOutput<T, nn::LSTMState<T>> recur(const Tensor<T>& x, const nn::LSTMState<T>& start,
                                               const nn::RecurrentWeights<T>& weights,
                                               bool is_reversed) {
  if constexpr (HalfPrecision<T>) {
    Widening widening;
    const auto wide = [&](const Tensor<T>& operand) { return wide_argument(widening, operand); };
    const auto [output, end] = recur<float, Cell>(wide(x), {wide(start.h), wide(start.c)},
                                                  {wide(weights.weight_ih), wide(weights.weight_hh),
                                                   wide(weights.bias_ih), wide(weights.bias_hh)},
                                                  is_reversed);
    const auto narrow = [&](const Tensor<float>& result) {
      return narrow_result<T>(widening, result);
    };
    return {narrow(output), {narrow(end.h), narrow(end.c)}};
  } else {
    using Steps = Recurrence<T, Cell>;

    // Only in a GRU does it matter on which side a bias is added.
    const bool merges = !Steps::is_gru && weights.bias_ih.defined() && weights.bias_hh.defined();
    const Tensor<T> bias = merges ? Tensor<T>{} : weights.bias_hh;
    const Tensor<T> projected =
        linear(x, weights.weight_ih, merges ? weights.bias_ih + weights.bias_hh : weights.bias_ih);

    const Steps steps{projected, start, weights.weight_hh, is_reversed};
    steps.run(bias);

    const Tensor<T> output = steps.outputs();
    const Tensor<T> c = Steps::is_lstm ? steps.last_memory() : Tensor<T>{};
    std::vector<Handle> results{handle_of(output)};
    if (Steps::is_lstm) results.push_back(handle_of(c));
    Recording::record_jointly(
        Cell::name, results,
        {handle_of(projected), handle_or_null(start.h), handle_or_null(start.c),
         handle_of(weights.weight_hh), handle_or_null(bias)},
        Rule{steps});
    return {output, {output[is_reversed ? 0 : -1], c}};
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS(recur, ElmanCell<false>);
DEVSEL_INSTANTIATE_FOR_FLOATS(recur, ElmanCell<true>);
DEVSEL_INSTANTIATE_FOR_FLOATS(recur, LstmCell);
DEVSEL_INSTANTIATE_FOR_FLOATS(recur, GruCell);

}  // namespace devsel::detail

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/recurrent/cuda.cuh>
#endif
