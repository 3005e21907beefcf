#pragma once

// One step of a recurrent layer, for [batch, input] or [input].

#include <string>
#include <type_traits>

#include <devsel/nn/layers/recurrent_weights.hpp>

namespace devsel {
namespace nn {

struct RNNCellOptions {
  bool bias = true;
  RNNNonlinearity nonlinearity = RNNNonlinearity::tanh;
};

/// For LSTMCell and GRUCell.
struct GatedCellOptions {
  bool bias = true;
};

}  // namespace nn

namespace detail {

template <class Derived, class T, class Cell>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility)
struct RecurrentCell : nn::Module<Derived>, nn::RecurrentWeights<T> {
  using State = StateOf<Cell, T>;
  using Options = std::conditional_t<Cell::gates == 1, nn::RNNCellOptions, nn::GatedCellOptions>;

  nn::RNNNonlinearity nonlinearity = nn::RNNNonlinearity::tanh;

  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility)
  RecurrentCell(Integer input_size, Integer hidden_size, Options options = {})
      : nn::RecurrentWeights<T>{recurrent_weights<T, Cell>(input_size, hidden_size, options.bias)} {
    if constexpr (Cell::gates == 1) nonlinearity = options.nonlinearity;
  }

  /// Spelt out so that it takes `{h, c}`.
  State operator()(const Tensor<T>& x, const State& state = {}) const {
    return nn::Module<Derived>::operator()(x, state);
  }

  State forward(const Tensor<T>& x, const State& state = {}) const {
    if ((x.dim() != 1 && x.dim() != 2) || x.size(-1) != this->weight_ih.size(1)) {
      fail<ShapeError>("{0}: expected an input of shape [batch, {1}] or [{1}], but got {2}",
                       this->type_name(), this->weight_ih.size(1), x.shape());
    }

    const Shape shape = x.shape().without(-1).with(x.dim() - 1, this->weight_hh.size(1));
    const auto as_batch = [](const Tensor<T>& part) {
      return part.dim() == 1 ? part.unsqueeze(0) : part;
    };
    const auto start = with_each_part(checked_state<Cell, T>(state, shape, x.device()), as_batch);
    const auto end =
        recur_with<Cell, T>(nonlinearity, as_batch(x).unsqueeze(0), start, *this, false).state;
    return as_state_of<Cell>(
        with_each_part(end, [&](const Tensor<T>& part) { return part.view(shape); }));
  }

  void members(nn::Members& members) override { list_recurrent_weights<T>(members, *this, ""); }

  std::string extra_repr() const override {
    return fmt::format("{}, {}{}{}", this->weight_ih.size(1), this->weight_hh.size(1),
                       this->bias_ih.defined() ? "" : ", bias=False",
                       nonlinearity == nn::RNNNonlinearity::relu ? ", nonlinearity=relu" : "");
  }
};

}  // namespace detail

namespace nn {

template <FloatingPoint T = float>
struct RNNCell : detail::RecurrentCell<RNNCell<T>, T, detail::ElmanCell<false>> {
  using detail::RecurrentCell<RNNCell, T, detail::ElmanCell<false>>::RecurrentCell;
};

template <FloatingPoint T = float>
struct LSTMCell : detail::RecurrentCell<LSTMCell<T>, T, detail::LstmCell> {
  using detail::RecurrentCell<LSTMCell, T, detail::LstmCell>::RecurrentCell;
};

template <FloatingPoint T = float>
struct GRUCell : detail::RecurrentCell<GRUCell<T>, T, detail::GruCell> {
  using detail::RecurrentCell<GRUCell, T, detail::GruCell>::RecurrentCell;
};

}  // namespace nn
}  // namespace devsel
