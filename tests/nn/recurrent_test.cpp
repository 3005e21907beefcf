#include <vector>

#include "support/layer_rows.hpp"

namespace devsel::test::recurrent_test {

template <class... Tensors>
auto joined(const Tensors&... tensors) {
  return cat({tensors.flatten()...});
}

Case inputs(const Shape& x, const Shape& state) {
  return {{{x, -1, 1}, {state, -1, 1}, {state, -1, 1}}};
}

TEST_CASE("recurrent layers agree with PyTorch", "[table]") {
  OpTable table{"nn/recurrent_reference.txt"};
  const auto with_state = [](const auto& layer, const auto& in) {
    const auto [y, h] = layer(in.a, in.b);
    return joined(y, h);
  };
  const char* python_with_state = "torch.cat([x.flatten() for x in m(a, b)])";

  add_layer(
      table, "LSTM(2, 3, 2, batch_first=True, bidirectional=True)",
      []<class T> {
        return nn::LSTM<T>{2, 3, {.num_layers = 2, .batch_first = true, .bidirectional = true}};
      },
      "(lambda y, s: torch.cat([x.flatten() for x in (y, *s)]))(*m(a, (b, c)))",
      {inputs({2, 3, 2}, {4, 2, 3}), inputs({2, 2}, {4, 3})},
      [](const auto& lstm, const auto& in) {
        const auto [y, state] = lstm(in.a, {in.b, in.c});
        return joined(y, state.h, state.c);
      });
  add_layer(
      table, "LSTM(1, 19, bias=False)", []<class T> { return nn::LSTM<T>{1, 19, {.bias = false}}; },
      "m(a)[1][1]", {{{{{5, 5, 1}}}}},
      [](const auto& lstm, const auto& in) { return lstm(in.a).state.c; });
  add_layer(
      table, "GRU(2, 3, bidirectional=True)",
      []<class T> { return nn::GRU<T>{2, 3, {.bidirectional = true}}; }, python_with_state,
      {inputs({3, 2, 2}, {2, 2, 3})}, with_state);
  add_layer(
      table, "RNN(2, 3, 2)", []<class T> { return nn::RNN<T>{2, 3, {.num_layers = 2}}; },
      python_with_state, {inputs({3, 2, 2}, {2, 2, 3})}, with_state);
  add_layer(
      table, "RNN(2, 3, nonlinearity='relu')",
      []<class T> { return nn::RNN<T>{2, 3, {.nonlinearity = nn::RNNNonlinearity::relu}}; },
      python_with_state, {inputs({3, 2, 2}, {1, 2, 3})}, with_state);

  const std::vector<Case> steps{inputs({4, 2}, {4, 3}), inputs({2}, {3})};
  add_layer(
      table, "LSTMCell(2, 3)", []<class T> { return nn::LSTMCell<T>{2, 3}; },
      "torch.stack(m(a, (b, c)))", steps,
      [](const auto& cell, const auto& in) {
        const auto [h, c] = cell(in.a, {in.b, in.c});
        return stack({h, c});
      });
  add_layer(
      table, "GRUCell(2, 3)", []<class T> { return nn::GRUCell<T>{2, 3}; }, "m(a, b)", steps,
      [](const auto& cell, const auto& in) { return cell(in.a, in.b); });
  add_layer(
      table, "RNNCell(2, 3)", []<class T> { return nn::RNNCell<T>{2, 3}; }, "m(a)", steps,
      [](const auto& cell, const auto& in) { return cell(in.a); });
  table.check();
}

TEST_CASE("a recurrent layer starts and prints as PyTorch's does") {
  const nn::LSTM<float> lstm{
      4, 25, {.num_layers = 2, .batch_first = true, .dropout = 0.5, .bidirectional = true}};
  CHECK(lstm.str() ==
        "LSTM(4, 25, num_layers=2, batch_first=True, dropout=0.5, bidirectional=True)");
  CHECK(nn::RNNCell<float>{1, 2, {false, nn::RNNNonlinearity::relu}}.str() ==
        "RNNCell(1, 2, bias=False, nonlinearity=relu)");

  const float largest = max(abs(lstm.state_dict().get<float>("weight_ih_l1_reverse"))).item();
  CHECK((largest > 0.19 && largest <= 0.2F));
}

TEST_CASE("dropout between recurrent layers acts only in training") {
  auto gru = nn::GRU<float>{1, 2, {.num_layers = 2, .dropout = 1}}.to(device());
  const auto x = counting({2, 1});
  CHECK(equal(gru(x).output, gru(x + 1).output));
  gru.eval();
  CHECK_FALSE(equal(gru(x).output, gru(x + 1).output));
}

TEST_CASE("a recurrent layer takes an empty batch, and explains what does not fit") {
  const auto lstm = nn::LSTM<float>{2, 3}.to(device());
  CHECK(lstm(counting({4, 0, 2})).output.shape() == Shape{4, 0, 3});
  CHECK_ERROR(ShapeError, "LSTM: expected at least one step of 2 features",
              lstm(counting({4, 1, 5})));
  CHECK_ERROR(ShapeError, "at least one step", lstm(counting({0, 1, 2})));
  CHECK_ERROR(ShapeError, "needs a state of shape [1, 1, 3], not [1, 3]",
              lstm(counting({4, 1, 2}), {counting({1, 3}), {}}));
  CHECK_ERROR(Error, "gru: num_layers must be at least 1", nn::GRU<float>(1, 1, {.num_layers = 0}));
}

TEST_CASE("a long sequence, whose weight is packed once, gives what its steps give one by one") {
  manual_seed(1);
  const nn::GRU<double> gru{2, 96};
  const auto x = randn<double>({4, 14, 2}).requires_grad_();

  Tensor<double> stepped;
  for (const auto& step : split(x, 1)) stepped = gru(step, stepped).state;
  const auto whole = gru(x).state;
  check_close(whole, stepped);
  check_close(autograd::grad(sum(whole), x)[0], autograd::grad(sum(stepped), x)[0]);
}

}  // namespace devsel::test::recurrent_test
