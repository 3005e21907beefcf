#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::module_test {

struct SimpleModel : nn::Module<SimpleModel> {
  nn::Linear<float> linear{2, 1};
  Tensor<std::int64_t> calls = zeros<std::int64_t>({});

  void members(nn::Members& members) override {
    members.child("linear", linear);
    members.buffer("calls", calls);
  }

  Tensor<float> forward(const Tensor<float>& x) {
    calls += 1;
    return linear(x);
  }
};

struct Tied : nn::Module<Tied> {
  nn::Linear<float> first{2, 2, false};
  nn::Linear<float> second{2, 2, {.bias = false}};

  Tied() { second.weight = first.weight; }
  Tensor<float> forward(const Tensor<float>& x) const { return second(first(x)); }

  void members(nn::Members& members) override {
    members.child("first", first);
    members.child("second", second);
  }
};

static_assert(!std::is_copy_constructible_v<SimpleModel> &&
              std::is_move_constructible_v<SimpleModel>);
static_assert(std::is_same_v<decltype(SimpleModel().to("cpu")), SimpleModel>);

using Names = std::vector<std::string>;

nn::Sequential<float> nested() {
  return {nn::Flatten{}, nn::Sequential<float>{nn::Linear<float>{4, 2}, nn::ReLU{}}, SimpleModel{}};
}

TEST_CASE("a module prints as it does in PyTorch") {
  CHECK(fmt::format("{}", nested()) ==
        "Sequential(\n"
        "  (0): Flatten(start_dim=1, end_dim=-1)\n"
        "  (1): Sequential(\n"
        "    (0): Linear(in_features=4, out_features=2, bias=True)\n"
        "    (1): ReLU()\n"
        "  )\n"
        "  (2): SimpleModel(\n"
        "    (linear): Linear(in_features=2, out_features=1, bias=True)\n"
        "  )\n"
        ")");
  CHECK(nn::GELU{}.str() == "GELU(approximate='none')");
}

TEST_CASE("Linear's result for a vector prints as it does in PyTorch") {
  nn::Linear<float> layer{2, 1};
  nn::init::constant_(layer.weight, 1);
  nn::init::constant_(layer.bias, 0);
  CHECK(layer(tensor<float>({1, 2})).str() == "tensor([3.], grad_fn=<ViewBackward0>)");
}

TEST_CASE("a state dict has PyTorch's keys") {
  CHECK(nested().state_dict().keys() ==
        Names{"1.0.weight", "1.0.bias", "2.calls", "2.linear.weight", "2.linear.bias"});
  CHECK(nested().parameters().size() == 4);

  nn::Sequential<float> lone;
  lone.append(nn::Sequential<float>{nn::Linear<float>{1, 1, false}});
  CHECK(lone.state_dict().keys() == Names{"0.0.weight"});

  // Clang makes the inner object be the outer one, before any constructor of ours is considered.
#ifndef __clang__
  const nn::Sequential<float> braced{nn::Sequential<float>{nn::Linear<float>{1, 1, false}}};
  CHECK(braced.state_dict().keys() == Names{"0.0.weight"});
#endif
}

TEST_CASE("a module computes on the device that it was moved to") {
  auto model = SimpleModel().to(device());
  model.load_state_dict({{"linear.weight", tensor<double>({{2, 3}})},
                         {"linear.bias", make({1})},
                         {"calls", tensor<std::int64_t>(5)}});
  check_values(model(make({{1, 1}, {0, 2}})), {6, 7});
  CHECK(model.calls.device() == device());
  CHECK(model.calls.item() == 6);
}

TEST_CASE("activation layers apply their functions") {
  const nn::Sequential<float> chain{nn::Identity{}, nn::SiLU{},    nn::GELU{},
                                    nn::Tanh{},     nn::Sigmoid{}, nn::Softmax{0}};
  const auto x = make({-1, 2});
  check_close(chain(x), softmax(sigmoid(tanh(gelu(silu(x)))), 0));
}

TEST_CASE("moving a module keeps its parameters' identity and moves their gradients") {
  nn::Linear<float> layer{2, 1};
  const AnyTensor held = layer.parameters().front();
  sum(layer(tensor<float>({1, 2}))).backward();

  layer.to(device());
  CHECK(held.device() == device());
  CHECK(held.grad().device() == device());
  sum(layer(make({1, 2}))).backward();
  check_values(held.grad(), {2, 4});

  layer.zero_grad(false);
  check_values(held.grad(), {0, 0});
  layer.zero_grad();
  CHECK_FALSE(held.grad().defined());
}

TEST_CASE("a tied parameter is listed once and saved under both names") {
  auto model = Tied().to(device());
  nn::init::constant_(model.first.weight, 1);
  sum(model(make({1, 2}))).backward();

  CHECK(model.parameters().size() == 1);
  CHECK(model.state_dict().keys() == Names{"first.weight", "second.weight"});
  check_values(model.second.weight.grad(), {5, 7, 5, 7});
}

TEST_CASE("a frozen parameter gets no gradient") {
  auto model = nested().to(device());
  model[1].requires_grad_(false);
  sum(model(ones({1, 2, 2}, device()))).backward();
  CHECK_FALSE(model.parameters().front().grad().defined());
  check_values(model.at<SimpleModel>(-1).linear.bias.grad(), {1});
  CHECK_ERROR(Error, "layer 0 is a Flatten", model.at<SimpleModel>(0).str());
  CHECK_ERROR(ShapeError, "index 3 is out of range for 3 modules", model[3].str());
}

TEST_CASE("eval reaches every child") {
  auto model = nested().eval();
  CHECK_FALSE(model.at<SimpleModel>(2).linear.is_training());
  CHECK(model.train().at<SimpleModel>(2).linear.is_training());
}

TEST_CASE("a state that does not fit is listed in full and changes nothing") {
  auto model = nested().to(device());
  const auto before = model.state_dict().at("1.0.bias").clone();

  StateDict state = nested().state_dict();
  state.set("1.0.weight", zeros({2, 5}));
  state.set("2.calls", zeros({}));
  state.set("extra", zeros({1}));
  state.erase("2.linear.bias");
  CHECK_ERROR(
      ShapeError,
      R"(load_state_dict: "1.0.weight" has shape [2, 5] in the state dict )"
      R"(and [2, 4] in the model; "2.calls" is float32 in the state dict and int64 in the model; )"
      R"("2.linear.bias" is missing from the state dict; "extra" is not in the model)",
      model.load_state_dict(state));
  check_close(model.state_dict().at("1.0.bias"), before, {});
}

TEST_CASE("a module with a tensor that cannot be written loads no part of a state") {
  nn::BatchNorm1d<float> layer{2};
  layer.running_var = ones({1}).expand({2});
  StateDict state = nn::BatchNorm1d<float>{2}.state_dict();
  state.set("weight", full({2}, 7));

  CHECK_ERROR(Error, "load_state_dict: several elements", layer.load_state_dict(state));
  check_values(layer.weight, {1, 1});
}

TEST_CASE("a non-strict load takes what fits and returns the rest") {
  nn::Linear<float> layer{1, 1};
  const auto [missing, unexpected] =
      layer.load_state_dict({{"bias", make({4})}, {"other", make({1})}}, false);
  CHECK(missing == Names{"weight"});
  CHECK(unexpected == Names{"other"});
  CHECK(layer.bias.item() == 4);
}

TEST_CASE("Linear starts uniform within one over the root of its inputs") {
  manual_seed(0);
  const nn::Linear<float> layer{100, 100};
  CHECK(max(layer.weight).item() == Catch::Approx(0.1).margin(0.001));
  CHECK(min(layer.weight).item() == Catch::Approx(-0.1).margin(0.001));
  CHECK(max(abs(layer.bias)).item() <= 0.1F);
  CHECK_ERROR(ShapeError, "Linear: shape [2, -1] has a negative size", nn::Linear<float>(-1, 2));
}

struct Gain : nn::Module<Gain> {
  Tensor<float> gain = ones({2});
  void members(nn::Members& members) override { members.parameter("gain", gain); }
};

TEST_CASE("a listed parameter is trainable unless it was frozen") {
  const Gain model;
  CHECK(model.parameters().front().requires_grad());
  model.gain.requires_grad_(false);
  CHECK_FALSE(model.parameters().front().requires_grad());
}

TEST_CASE("a parameter that is a view of another is refused on every device") {
  Tied model;
  model.second.weight = model.first.weight.t();
  CHECK_ERROR(Error, "parameter \"weight\" is computed from another", model.to(device()).str());
}

TEST_CASE("a view taken before its module moved cannot silently lose its gradient", "[cuda]") {
  nn::Linear<float> layer{2, 1};
  const auto row = layer.weight[0];
  layer.to(device());
  CHECK_ERROR(Error, "taken before its module moved", sum(row.unsqueeze(0)));
}

}  // namespace devsel::test::module_test
