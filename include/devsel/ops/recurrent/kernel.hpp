#pragma once

// The elementwise part of one time step. Every operand is contiguous, with a row for each sequence
// of the batch. A row of gates holds the cell's gates one after another, in PyTorch's order.

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/grid.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/core/dtype.hpp>

namespace devsel::detail {

template <class T>
struct CellState {
  T* gates;  ///< The input's projection, which the forward step replaces with the activations.
  const T* previous_hidden;
  T* hidden;
  const T* previous_memory;
  T* memory;  ///< An LSTM's cell state. A GRU keeps a value there for backward.
};

template <class T>
struct CellGradients {
  const T* output;     ///< From the layer's output at this step.
  const T* recurrent;  ///< From the next step's recurrent product.
  T* carried;          ///< From the next step by any other way, and then to the previous one.
  T* input_gates;
  T* hidden_gates;  ///< Written only by a cell for which it differs from `input_gates`.
};

/// One unit of one sequence.
struct Unit {
  std::int64_t index;  ///< In a hidden state.
  std::int64_t first_gate;
  std::int64_t width;

  DEVSEL_HOST_DEVICE std::int64_t gate(int number) const { return first_gate + (number * width); }
};

template <bool IsRelu>
struct ElmanCell {
  static constexpr const char* name = "rnn";
  static constexpr int gates = 1;

  template <class T>
  DEVSEL_HOST_DEVICE static void forward(const CellState<T>& at, const T* recurrent, Unit unit) {
    const T sum = at.gates[unit.index] + recurrent[unit.index];
    at.hidden[unit.index] = IsRelu ? math::select(sum <= 0, T{0}, sum) : math::tanh(sum);
  }

  template <class T>
  DEVSEL_HOST_DEVICE static void backward(const CellState<const T>& at,
                                          const CellGradients<T>& grads, Unit unit) {
    const T hidden = at.hidden[unit.index];
    const T grad = grads.output[unit.index] + grads.recurrent[unit.index];
    grads.input_gates[unit.index] =
        IsRelu ? math::select(hidden <= 0, T{0}, grad) : grad * (1 - (hidden * hidden));
  }
};

struct LstmCell {
  static constexpr const char* name = "lstm";
  static constexpr int gates = 4;

  template <class T>
  DEVSEL_HOST_DEVICE static void forward(const CellState<T>& at, const T* recurrent, Unit unit) {
    const T input = math::logistic(at.gates[unit.gate(0)] + recurrent[unit.gate(0)]);
    const T forget = math::logistic(at.gates[unit.gate(1)] + recurrent[unit.gate(1)]);
    const T update = math::tanh(at.gates[unit.gate(2)] + recurrent[unit.gate(2)]);
    const T output = math::logistic(at.gates[unit.gate(3)] + recurrent[unit.gate(3)]);
    const T memory = (forget * at.previous_memory[unit.index]) + (input * update);

    at.gates[unit.gate(0)] = input;
    at.gates[unit.gate(1)] = forget;
    at.gates[unit.gate(2)] = update;
    at.gates[unit.gate(3)] = output;
    at.memory[unit.index] = memory;
    at.hidden[unit.index] = output * math::tanh(memory);
  }

  template <class T>
  DEVSEL_HOST_DEVICE static void backward(const CellState<const T>& at,
                                          const CellGradients<T>& grads, Unit unit) {
    const T input = at.gates[unit.gate(0)];
    const T forget = at.gates[unit.gate(1)];
    const T update = at.gates[unit.gate(2)];
    const T output = at.gates[unit.gate(3)];
    const T previous = at.previous_memory[unit.index];
    const T squashed = math::tanh(at.memory[unit.index]);
    const T for_hidden = grads.output[unit.index] + grads.recurrent[unit.index];
    const T for_memory =
        grads.carried[unit.index] + (for_hidden * output * (1 - (squashed * squashed)));

    grads.input_gates[unit.gate(0)] = for_memory * update * input * (1 - input);
    grads.input_gates[unit.gate(1)] = for_memory * previous * forget * (1 - forget);
    grads.input_gates[unit.gate(2)] = for_memory * input * (1 - (update * update));
    grads.input_gates[unit.gate(3)] = for_hidden * squashed * output * (1 - output);
    grads.carried[unit.index] = for_memory * forget;
  }
};

struct GruCell {
  static constexpr const char* name = "gru";
  static constexpr int gates = 3;

  template <class T>
  DEVSEL_HOST_DEVICE static void forward(const CellState<T>& at, const T* recurrent, Unit unit) {
    const T reset = math::logistic(at.gates[unit.gate(0)] + recurrent[unit.gate(0)]);
    const T keep = math::logistic(at.gates[unit.gate(1)] + recurrent[unit.gate(1)]);
    const T recalled = recurrent[unit.gate(2)];
    const T fresh = math::tanh(at.gates[unit.gate(2)] + (reset * recalled));
    const T previous = at.previous_hidden[unit.index];

    at.gates[unit.gate(0)] = reset;
    at.gates[unit.gate(1)] = keep;
    at.gates[unit.gate(2)] = fresh;
    at.memory[unit.index] = recalled;
    at.hidden[unit.index] = fresh + (keep * (previous - fresh));
  }

  template <class T>
  DEVSEL_HOST_DEVICE static void backward(const CellState<const T>& at,
                                          const CellGradients<T>& grads, Unit unit) {
    const T reset = at.gates[unit.gate(0)];
    const T keep = at.gates[unit.gate(1)];
    const T fresh = at.gates[unit.gate(2)];
    const T for_hidden =
        grads.output[unit.index] + grads.recurrent[unit.index] + grads.carried[unit.index];
    const T for_fresh = for_hidden * (1 - keep) * (1 - (fresh * fresh));
    const T for_reset = for_fresh * at.memory[unit.index] * reset * (1 - reset);
    const T for_keep = for_hidden * (at.previous_hidden[unit.index] - fresh) * keep * (1 - keep);

    grads.input_gates[unit.gate(0)] = grads.hidden_gates[unit.gate(0)] = for_reset;
    grads.input_gates[unit.gate(1)] = grads.hidden_gates[unit.gate(1)] = for_keep;
    grads.input_gates[unit.gate(2)] = for_fresh;
    grads.hidden_gates[unit.gate(2)] = for_fresh * reset;
    grads.carried[unit.index] = for_hidden * keep;
  }
};

template <class Cell>
DEVSEL_HOST_DEVICE Unit unit_at(Grid grid, std::int64_t row, std::int64_t column) {
  return {(row * grid.columns) + column, (row * grid.columns * Cell::gates) + column, grid.columns};
}

template <class Cell, FloatingPoint T>
struct CellStep : VectorizedColumns {
  Grid grid;
  CellState<T> state;
  const T* recurrent;  ///< The previous hidden state's projection.

  DEVSEL_HOST_DEVICE void compute(std::int64_t row, std::int64_t column) const {
    Cell::forward(state, recurrent, unit_at<Cell>(grid, row, column));
  }
};

template <class Cell, FloatingPoint T>
struct CellStepGradient : VectorizedColumns {
  Grid grid;
  CellState<const T> state;
  CellGradients<T> grads;

  DEVSEL_HOST_DEVICE void compute(std::int64_t row, std::int64_t column) const {
    Cell::backward(state, grads, unit_at<Cell>(grid, row, column));
  }
};

using RecurrentKernels =
    Concat<FunctorOps<CellStep, ElmanCell<false>, ElmanCell<true>, LstmCell, GruCell>,
           FunctorOps<CellStepGradient, ElmanCell<false>, ElmanCell<true>, LstmCell, GruCell>>;

}  // namespace devsel::detail
