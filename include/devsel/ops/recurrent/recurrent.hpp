#pragma once

// One direction of one recurrent layer, on which nn::RNN, LSTM, GRU and their cells are built.

#include <devsel/ops/recurrent/kernel.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace nn {

template <FloatingPoint T>
struct RecurrentWeights {
  Tensor<T> weight_ih;     ///< [gates * hidden, input]
  Tensor<T> weight_hh;     ///< [gates * hidden, hidden]
  Tensor<T> bias_ih = {};  ///< [gates * hidden], or undefined.
  Tensor<T> bias_hh = {};
};

/// An LSTM's hidden state and cell state. Undefined ones stand for zeros.
template <FloatingPoint T = float>
struct LSTMState {
  Tensor<T> h = {};
  Tensor<T> c = {};
};

/// `auto [output, state] = lstm(x)`.
template <FloatingPoint T, class State>
struct RecurrentOutput {
  Tensor<T> output;
  State state;
};

}  // namespace nn

namespace detail {

/// Runs `x`, [steps, batch, input], from `start`, whose tensors are [batch, hidden]. There is at
/// least one step, and the shapes have been checked. Only an LSTM has a `c`.
template <FloatingPoint T, class Cell>
nn::RecurrentOutput<T, nn::LSTMState<T>> recur(const Tensor<T>& x, const nn::LSTMState<T>& start,
                                               const nn::RecurrentWeights<T>& weights,
                                               bool is_reversed);

}  // namespace detail
}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/recurrent/recurrent-inl.hpp>
#endif
