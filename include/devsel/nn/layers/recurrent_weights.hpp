#pragma once

// What the recurrent layers and their cells share.

#include <array>
#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>

#include <devsel/core/option_checks.hpp>
#include <devsel/nn/module/module.hpp>
#include <devsel/ops/random/random.hpp>
#include <devsel/ops/recurrent/layers.hpp>

namespace devsel {
namespace nn {

enum class RNNNonlinearity : std::uint8_t { tanh, relu };

}

namespace detail {

/// An LSTM's state is a pair of tensors, and that of the others is one.
template <class Cell, class T>
using StateOf = std::conditional_t<std::same_as<Cell, LstmCell>, nn::LSTMState<T>, Tensor<T>>;

template <class T, class Cell>
nn::RecurrentWeights<T> recurrent_weights(std::int64_t inputs, std::int64_t hidden, bool has_bias) {
  check_at_least(Cell::name, "input_size", inputs, 1);
  check_at_least(Cell::name, "hidden_size", hidden, 1);
  check_shape(Cell::name, {Cell::gates, hidden, inputs}, dtype_of<T>);

  const std::int64_t rows = Cell::gates * hidden;
  const auto draw = [&](const Shape& shape) {
    return fan_in_parameter<T>(Cell::name, shape, hidden);
  };
  return {draw({rows, inputs}), draw({rows, hidden}), has_bias ? draw({rows}) : Tensor<T>{},
          has_bias ? draw({rows}) : Tensor<T>{}};
}

template <class T>
void list_recurrent_weights(nn::Members& members, const nn::RecurrentWeights<T>& weights,
                            const std::string& suffix) {
  members.parameter("weight_ih" + suffix, weights.weight_ih);
  members.parameter("weight_hh" + suffix, weights.weight_hh);
  members.parameter("bias_ih" + suffix, weights.bias_ih);
  members.parameter("bias_hh" + suffix, weights.bias_hh);
}

/// A given state as a pair, once each part has been checked against `shape`.
template <class Cell, class T>
nn::LSTMState<T> checked_state(const StateOf<Cell, T>& given, const Shape& shape, Device device) {
  nn::LSTMState<T> state{given};
  for (const Tensor<T>& part : std::array{state.h, state.c}) {
    if (!part.defined()) continue;
    check_same_device(Cell::name, device, part.device());
    if (part.shape() != shape)
      fail<ShapeError>("{}: this input needs a state of shape {}, not {}", Cell::name, shape,
                       part.shape());
  }
  return state;
}

template <class Cell, class T>
StateOf<Cell, T> as_state_of(const nn::LSTMState<T>& state) {
  if constexpr (std::same_as<Cell, LstmCell>) {
    return state;
  } else {
    return state.h;
  }
}

/// recur, with an RNN's nonlinearity chosen at run time.
template <class Cell, class T>
auto recur_with(nn::RNNNonlinearity nonlinearity, const Tensor<T>& x, const nn::LSTMState<T>& start,
                const nn::RecurrentWeights<T>& weights, bool is_reversed) {
  if constexpr (Cell::gates == 1) {
    if (nonlinearity == nn::RNNNonlinearity::relu)
      return recur<T, ElmanCell<true>>(x, start, weights, is_reversed);
  }
  return recur<T, Cell>(x, start, weights, is_reversed);
}

}  // namespace detail
}  // namespace devsel
