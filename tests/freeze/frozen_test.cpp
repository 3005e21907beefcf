#include <cstdint>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "freeze/frozen_checks.hpp"
#include "graph/cases.hpp"

namespace devsel::test::frozen_test {

using Floats = Tensor<float>;

/// x + 2y + 3, for a row [x, y].
nn::Linear<float> known_layer() {
  nn::Linear<float> layer{2, 1};
  layer.load_state_dict({{"weight", tensor({{1, 2}})}, {"bias", tensor({3})}});
  layer.to(device()).eval();
  return layer;
}

TEST_CASE("a frozen model gives new tensors, with no gradient") {
  auto frozen = freeze(known_layer(), make({{0, 0}}));
  const Floats first = frozen(make({{1, 1}}).requires_grad_());
  const Floats second = frozen(make({{2, 9}, {5, 9}}).t().slice(0, 0, 1));
  check_values(first, {6});
  check_values(second, {15});
  CHECK(!first.requires_grad());
}

TEST_CASE("run reads and writes the model's own tensors, and leaves its inputs alone") {
  auto frozen = freeze(known_layer(), make({{0, 0}}));
  const Floats out = frozen.output<float>(0);
  frozen.input<float>(0).copy_(make({{1, 1}}));
  for (int run = 0; run < 2; ++run) {
    frozen.run();
    check_values(out, {6});
  }
  CHECK_ERROR(Error, "no input 1 among 1", frozen.input<float>(1));
  CHECK_ERROR(Error, "float32", frozen.output<double>(0));
}

TEST_CASE("a frozen model has a snapshot of the weights") {
  auto layer = known_layer();
  const auto table = make({{1, 2}, {3, 4}});
  const auto model = [&](const Tensor<std::int64_t>& ids) { return layer(embedding(ids, table)); };
  auto frozen = freeze(model, make<std::int64_t>({0}));

  for (const Floats& weights : {layer.weight, layer.bias, table}) weights.detach().zero_();
  check_values(frozen(make<std::int64_t>({1})), {14});

  // Even a module that is moved in may share its weights.
  auto moved = nn::LayerNorm<float>{2}.to(device()).eval();
  const Floats gain = moved.weight.detach();
  auto norm = freeze(std::move(moved), make({0, 1}));
  gain.zero_();
  check_values(norm(make({0, 1000})), {-1, 1});
}

TEST_CASE("memory that the host writes or frees during the trace is read in time") {
  const auto factor = ones({1}, "cpu");
  const auto model = [&](const Floats& x) {
    factor.data_ptr()[0] = 1;
    const Floats once = x * factor;
    factor.data_ptr()[0] = 2;
    std::vector<float> values{10};
    const Floats sum = once + (x * factor) + (x * borrow(values.data(), {1}));
    values[0] = 0;
    return sum;
  };
  check_values(freeze(model, zeros({1}, "cpu"))(ones({1}, "cpu")), {13});
}

TEST_CASE("copies of a frozen model run on threads of their own") {
  const auto original = freeze(known_layer(), make({{0, 0}}));
  std::vector<Floats> results(3);
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    threads.emplace_back([&results, i, copy = original,
                          x = full({1, 2}, static_cast<float>(i), device())]() mutable {
      for (int run = 0; run < 20; ++run) results[i] = copy(x);
    });
  }
  for (std::thread& thread : threads) thread.join();
  check_values(cat(results), {3, 6, 9});
}

TEST_CASE("a frozen model takes and returns what the module does") {
  auto lstm = nn::LSTM<float>{3, 4}.to(device()).eval();
  const auto x = randn({5, 2, 3}).to(device());
  const nn::LSTMState<float> start{randn({1, 2, 4}).to(device()), randn({1, 2, 4}).to(device())};
  auto frozen = freeze(lstm, x * 0, nn::LSTMState<float>{start.c, start.h});

  const auto [output, state] = frozen(x, start);
  check_follows(output, lstm(x, start).output);
  check_follows(state.c, lstm(x, start).state.c);
  check_follows(frozen.output<float>(1), lstm(x, start).state.h);
}

TEST_CASE("an output may be an input, a constant, a view, a repeat or undefined") {
  const auto model = [](const Floats& x) {
    const Floats y = x * 2;
    return std::tuple{x, ones({1}, x.device()), std::vector{y, y, y[1]}, Floats{},
                      x.slice(0, 0, 0)};
  };
  const auto [same, one, views, none, empty] = freeze(model, make({0, 0}))(make({1, 2}));
  check_values(same, {1, 2});
  check_values(one, {1});
  check_values(views[1], {2, 4});
  check_values(views[2], {4});
  CHECK(!none.defined());
  CHECK(empty.numel() == 0);
}

TEST_CASE("a number that depends on the inputs is not taken for a constant") {
  const auto model = [](const Floats& x) { return x / sum(x) + max(x); };
  check_values(freeze(model, make({1, 1}))(make({1, 3})), {3.25, 3.75});
}

TEST_CASE("a tensor that is changed in place starts afresh in each run") {
  const auto model = [](const Floats& x) {
    const Floats total = ones({3}, x.device());
    const Floats before = x * total.slice(0, 1);
    total.mul_(2);
    const Floats after = x * total.slice(0, 1);
    total.slice(0, 1).add_(x);
    total[0].fill_(7);
    return cat({total, before, after});
  };
  auto frozen = freeze(model, make({0, 0}));
  for (int run = 0; run < 2; ++run) check_values(frozen(make({1, 2})), {7, 3, 4, 1, 2, 2, 4});
}

TEST_CASE("a frozen model reports a bad index, and then goes on") {
  const auto table = make({{1}, {2}});
  auto frozen = freeze([&](const Tensor<std::int64_t>& ids) { return embedding(ids, table); },
                       make<std::int64_t>({0}));
  CHECK_ERROR(ShapeError, "embedding", frozen(make<std::int64_t>({2})).item());
  check_values(frozen(make<std::int64_t>({1})), {2});
}

TEST_CASE("freezing keeps half precision, narrow weights and Autocast") {
  const nn::Linear<float, Int8Blocks> narrow = nn::Linear<float, Int8Blocks>{40, 20}.to(device());
  const auto weight = randn({20, 20}).to(device());
  checked_plan(
      [&](const Floats& x) {
        const Autocast autocast;
        const auto y = matmul(narrow(x), weight).to<Half>();
        return softmax(linear(y, weight.to<Half>()), 1).to<float>();
      },
      {17, 40});
}

TEST_CASE("an exported model keeps its dynamic sizes, and their limits") {
  auto model = exported("linear");
  auto frozen = freeze(model, example_inputs("linear"));
  std::vector<Floats> expected;
  for (int rows = 1; rows < 20; ++rows)
    expected.push_back(model(counting({rows, 2})).get<float>(0).detach());
  for (const AnyTensor& parameter : model.parameters()) parameter.detach().as<float>().zero_();

  auto copy = frozen;
  for (const int rows : {3, 1, 3, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 1})
    check_follows(copy(counting({rows, 2}))[0], expected.at(static_cast<std::size_t>(rows - 1)));
  CHECK(copy.input<float>(0).size(0) == 1);
  CHECK_ERROR(ShapeError, "64", frozen(counting({65, 2})));
  check_follows(frozen(counting({2, 2}))[0], expected[1]);
}

TEST_CASE("the plan and the profile name each step") {
  const auto layer = known_layer();
  auto frozen = freeze([&](const Floats& x) { return amax(relu(layer(x)), 0); }, counting({3, 2}));
  check_contains(frozen.str(), "input 0: float32 [3, 2]");
  check_contains(frozen.str(), "arena of");
  check_plan_has(frozen.str(), {"linear + relu (packed): [3, 2] -> [3, 1]", "2 steps"});

  const Profile profile = frozen.profile(3);
  CHECK(profile.steps.back().name == "amax");
  CHECK(profile.steps.back().seconds > 0);
  check_contains(fmt::format("{}", profile), "in all");
  check_values(frozen.output<float>(0), {17});
}

}  // namespace devsel::test::frozen_test
