#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/graph/aten/recurrent.hpp>
#include <devsel/ops/recurrent/layers.hpp>

namespace devsel::detail::graph::aten {

/// The weights of each direction of each layer, from PyTorch's flat list.
template <class T>
std::vector<nn::RecurrentWeights<T>> grouped(const std::vector<Tensor<T>>& flat, bool has_biases) {
  const std::size_t each = has_biases ? 4 : 2;
  std::vector<nn::RecurrentWeights<T>> weights;
  for (std::size_t i = 0; i + each <= flat.size(); i += each) {
    weights.push_back({flat[i], flat[i + 1], has_biases ? flat[i + 2] : Tensor<T>{},
                       has_biases ? flat[i + 3] : Tensor<T>{}});
  }
  return weights;
}

/// Runs `x`, [steps, batch, input], once every shape has been checked. It gives the output, and
/// then each part of the state.
template <class Cell, class T>
std::vector<Tensor<T>> run_recurrent(In<T> x, const std::vector<Tensor<T>>& state,
                                     const std::vector<nn::RecurrentWeights<T>>& weights,
                                     RecurrentPlan plan) {
  constexpr std::size_t parts = std::same_as<Cell, LstmCell> ? 2 : 1;
  const auto expect = [&](In<T> given, const Shape& shape) {
    check_same_device(Cell::name, x.device(), given.device());
    if (given.shape() != shape)
      fail<ShapeError>("{}: expected shape {}, but got {}", Cell::name, shape, given.shape());
  };
  if (state.size() != parts || weights.empty() || std::ssize(weights) % plan.directions != 0 ||
      x.dim() != 3 || x.size(0) == 0) {
    fail<ShapeError>("{}: its input, state and weights do not fit one another", Cell::name);
  }

  const Int hidden = state.front().size(-1);
  for (In<T> part : state) expect(part, {weights.size(), x.size(1), hidden});
  for (Int i = 0; const nn::RecurrentWeights<T>& own : weights) {
    expect(own.weight_hh, {Cell::gates * hidden, hidden});
    expect(own.weight_ih,
           {Cell::gates * hidden, i++ < plan.directions ? x.size(2) : hidden * plan.directions});
    if (own.bias_ih.defined()) expect(own.bias_ih, {Cell::gates * hidden});
    if (own.bias_hh.defined()) expect(own.bias_hh, {Cell::gates * hidden});
  }

  const auto [output, end] = recur_layers<Cell>(
      x, {state.front(), parts == 2 ? state.back() : Tensor<T>{}}, weights, plan);
  return parts == 2 ? std::vector{output, end.h, end.c} : std::vector{output, end.h};
}

template <class Cell>
void add_recurrent_ops(Table& table, std::string_view name) {
  const std::string layers = fmt::format(
      "{}.input(input, hx, params, has_biases, num_layers, dropout, train, bidirectional, "
      "batch_first)",
      name);
  table.add(layers, []<class T>(In<T> x, const std::vector<Tensor<T>>& state,
                                const std::vector<Tensor<T>>& flat, bool has_biases,
                                Int layer_count, double dropout, bool train, bool bidirectional,
                                bool batch_first) {
    const RecurrentPlan plan{bidirectional ? 2 : 1, train ? dropout : 0};
    const auto weights = grouped(flat, has_biases);
    if (std::ssize(weights) / plan.directions != layer_count ||
        flat.size() != weights.size() * (has_biases ? 4 : 2)) {
      fail<Error>("{}: proj_size is not supported", Cell::name);
    }
    auto results = run_recurrent<Cell>(batch_first ? x.transpose(0, 1) : x, state, weights, plan);
    if (batch_first) results.front() = results.front().transpose(0, 1);
    return results;
  });

  const std::string cell =
      fmt::format("{}_cell(input, hx, w_ih, w_hh, b_ih=None, b_hh=None)", name);
  table.add(cell, []<class T>(In<T> x, std::vector<Tensor<T>> state, In<T> weight_ih,
                              In<T> weight_hh, In<T> bias_ih, In<T> bias_hh) {
    for (Tensor<T>& part : state) part = part.unsqueeze(0);
    const auto results =
        run_recurrent<Cell>(x.unsqueeze(0), state, {{weight_ih, weight_hh, bias_ih, bias_hh}}, {});
    for (std::size_t i = 0; i < state.size(); ++i) state[i] = results[i + 1][0];
    return state;
  });
}

DEVSEL_INLINE void add_recurrent(Table& table) {
  add_recurrent_ops<LstmCell>(table, "lstm");
  add_recurrent_ops<GruCell>(table, "gru");
  add_recurrent_ops<ElmanCell<false>>(table, "rnn_tanh");
  add_recurrent_ops<ElmanCell<true>>(table, "rnn_relu");
}

}  // namespace devsel::detail::graph::aten
