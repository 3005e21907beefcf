#pragma once

// These take [steps, batch, input], [batch, steps, input] with `batch_first`, or [steps, input]. A
// state is [layers * directions, batch, hidden], without the batch if the input has none.

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include <devsel/nn/layers/recurrent_weights.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/random/dropout.hpp>

namespace devsel {
namespace nn {

struct RNNOptions {
  std::int64_t num_layers = 1;
  RNNNonlinearity nonlinearity = RNNNonlinearity::tanh;
  bool bias = true;
  bool batch_first = false;
  double dropout = 0;  ///< Between layers.
  bool bidirectional = false;
};

struct LSTMOptions {
  std::int64_t num_layers = 1;
  bool bias = true;
  bool batch_first = false;
  double dropout = 0;  ///< Between layers.
  bool bidirectional = false;
};

using GRUOptions = LSTMOptions;

}  // namespace nn

namespace detail {

template <class Derived, class T, class Cell>
struct RecurrentLayers : nn::Module<Derived> {  // NOLINT(bugprone-crtp-constructor-accessibility)
  using State = StateOf<Cell, T>;
  using Output = nn::RecurrentOutput<T, State>;
  using Options = std::conditional_t<Cell::gates == 1, nn::RNNOptions, nn::LSTMOptions>;

  Options options;
  std::vector<nn::RecurrentWeights<T>> weights;  ///< For each direction of each layer.

  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility)
  RecurrentLayers(Integer input_size, Integer hidden_size, const Options& settings = {})
      : options{settings} {
    check_at_least(Cell::name, "num_layers", options.num_layers, 1);
    check_fraction(Cell::name, "dropout", options.dropout);
    for (std::int64_t i = 0; i < options.num_layers * directions(); ++i) {
      const std::int64_t inputs =
          i < directions() ? std::int64_t{input_size} : hidden_size * directions();
      weights.push_back(recurrent_weights<T, Cell>(inputs, hidden_size, options.bias));
    }
  }

  /// Spelt out so that it takes `{h, c}`.
  Output operator()(const Tensor<T>& x, const State& state = {}) const {
    return nn::Module<Derived>::operator()(x, state);
  }

  Output forward(const Tensor<T>& x, const State& state = {}) const {
    const bool is_batch = x.dim() == 3;
    const bool swaps = is_batch && options.batch_first;
    if ((!is_batch && x.dim() != 2) || x.size(-1) != input_size() || x.size(swaps ? 1 : 0) == 0) {
      fail<ShapeError>(
          "{}: expected at least one step of {} features, with or without a batch, but got shape "
          "{}",
          this->type_name(), input_size(), x.shape());
    }

    const Tensor<T> steps = swaps ? x.transpose(0, 1) : is_batch ? x : x.unsqueeze(1);
    const Shape batched{weights.size(), steps.size(1), hidden_size()};
    const Shape shape = is_batch ? batched : batched.without(1);
    const auto start = with_each_part(checked_state<Cell, T>(state, shape, x.device()),
                                      [&](const Tensor<T>& part) { return part.view(batched); });

    const auto [output, end] = run_layers(steps, start);
    return {swaps      ? output.transpose(0, 1)
            : is_batch ? output
                       : output.squeeze(1),
            as_state_of<Cell>(
                with_each_part(end, [&](const Tensor<T>& part) { return part.view(shape); }))};
  }

  void members(nn::Members& members) override {
    std::int64_t i = 0;
    for (const nn::RecurrentWeights<T>& own : weights) {
      list_recurrent_weights(
          members, own,
          fmt::format("_l{}{}", i / directions(), i % directions() == 0 ? "" : "_reverse"));
      ++i;
    }
  }

  std::string extra_repr() const override {
    std::string text = fmt::format("{}, {}", input_size(), hidden_size());
    if (options.num_layers != 1) text += fmt::format(", num_layers={}", options.num_layers);
    if (!options.bias) text += ", bias=False";
    if (options.batch_first) text += ", batch_first=True";
    if (options.dropout != 0) text += fmt::format(", dropout={}", options.dropout);
    if (options.bidirectional) text += ", bidirectional=True";
    return text;
  }

  std::int64_t input_size() const { return weights.front().weight_ih.size(1); }
  std::int64_t hidden_size() const { return weights.front().weight_hh.size(1); }

 private:
  std::int64_t directions() const { return options.bidirectional ? 2 : 1; }

  nn::RecurrentOutput<T, nn::LSTMState<T>> run_layers(const Tensor<T>& x,
                                                      const nn::LSTMState<T>& start) const {
    const bool drops = options.num_layers > 1 && this->is_training();
    const RecurrentPlan plan{directions(), drops ? options.dropout : 0};
    if constexpr (Cell::gates == 1) {
      if (options.nonlinearity == nn::RNNNonlinearity::relu)
        return recur_layers<ElmanCell<true>>(x, start, weights, plan);
    }
    return recur_layers<Cell>(x, start, weights, plan);
  }
};

}  // namespace detail

namespace nn {

template <FloatingPoint T = float>
struct RNN : detail::RecurrentLayers<RNN<T>, T, detail::ElmanCell<false>> {
  using detail::RecurrentLayers<RNN, T, detail::ElmanCell<false>>::RecurrentLayers;
};

template <FloatingPoint T = float>
struct LSTM : detail::RecurrentLayers<LSTM<T>, T, detail::LstmCell> {
  using detail::RecurrentLayers<LSTM, T, detail::LstmCell>::RecurrentLayers;
};

template <FloatingPoint T = float>
struct GRU : detail::RecurrentLayers<GRU<T>, T, detail::GruCell> {
  using detail::RecurrentLayers<GRU, T, detail::GruCell>::RecurrentLayers;
};

}  // namespace nn
}  // namespace devsel
