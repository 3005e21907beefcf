#include <cstddef>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "graph/cases.hpp"

namespace devsel::test::exported_module_test {

struct Parent : nn::Module<Parent> {
  nn::Linear<float> head{2, 1};
  nn::Exported backbone;

  explicit Parent(const std::string& name) : backbone{exported(name)} { to(device()); }

  void members(nn::Members& members) override {
    members.child("head", head);
    members.child("backbone", backbone);
  }

  Tensor<float> forward(const Tensor<float>& x) const { return head(backbone(x).get<float>(0)); }
};

TEST_CASE("an exported model gives gradients to its parameters and its inputs") {
  const auto model = exported("linear");
  const auto x = make({{1, 1}, {1, 2}}).requires_grad_();
  const auto y = (GENERATE(false, true) ? checkpoint(model, x) : model(x)).get<float>(0);
  check_values(y, {4, 0, 6, 2});

  sum(y).backward();
  check_values(x.grad(), {1, 2, 4, 6});
  check_values(model.parameters().at(0).grad(), {2, 3, 1, 2});
  check_values(model.parameters().at(1).grad(), {2, 1});
}

TEST_CASE("an exported model saves PyTorch's keys, but no constant or non-persistent buffer") {
  const auto model = exported("weights");
  CHECK(model.state_dict().keys() == Names{"first", "second", "frozen", "unused", "kept"});
  check_values(model(make({1, 1}))[0], {1113.5, 2236.25});

  CHECK(exported("batch_norm").state_dict().keys() == Names{"norm.weight", "norm.bias",
                                                            "norm.running_mean", "norm.running_var",
                                                            "norm.num_batches_tracked"});
}

TEST_CASE("an exported model's tied weights stay tied, and its frozen ones frozen") {
  auto model = load_exported(exported_file("weights"), "cpu");
  model.to(device());
  REQUIRE(model.parameters().size() == 3);

  optim::SGD optimizer{model.parameters(), {.lr = 1}};
  sum(model(make({1, 1})).get<float>(0)).backward();
  optimizer.step();

  const StateDict state = model.state_dict();
  check_values(state.at("first"), {1 - 6, 2 - 16});
  check_values(state.at("second"), {1 - 6, 2 - 16});
  check_values(state.at("frozen"), {3, 4});
  for (const AnyTensor& buffer : model.buffers()) CHECK(buffer.device() == device());
}

TEST_CASE("channels-last, sliced, expanded and empty weights have PyTorch's values") {
  const auto model = exported("layouts");
  const Outputs out = model(counting({1, 2, 2, 2}));
  check_values(out[0], {140});
  check_values(out[1], {1, 7, 25, 39});
  CHECK(model.state_dict().at("kernel").is_contiguous());

  optim::SGD optimizer{model.parameters(), {.lr = 1}};
  sum(out.get<float>(1)).backward();
  optimizer.step();
  check_values(model.state_dict().at("left"), {-2, -2, -2, -2});
  check_values(model.state_dict().at("right"), {2, 2, 2, 2});
}

TEST_CASE("an exported model on meta has shapes, and can take weights later") {
  auto model = load_exported(exported_file("linear"), "meta");
  CHECK(model(empty({5, 2}, "meta"))[0].shape() == Shape{5, 2});

  model.load_state_dict(exported("linear").state_dict(), /*strict=*/true, /*assign=*/true);
  check_values(model(make({{1, 2}}))[0], {6, 2});
}

TEST_CASE("an exported model prints its inputs, its outputs and their conditions") {
  CHECK(exported("linear").str() == R"(Exported(
  input x: float32 [s77, 2]
  output 0: float32 [s77, 2]
  where s77 is at most 64
  6 parameters and 2 ops, for evaluation
))");
  check_contains(exported("derived").str(), "input odd: float32 [2 * s76 + 1]");
  check_contains(exported("guards").str(), "where pair_low.size(0) % 2 == 0");
  check_contains(exported("dropout").str(), "for training");
}

TEST_CASE("an exported model can be the child of a module") {
  const Parent parent{"linear"};
  CHECK(parent.state_dict().keys() ==
        Names{"head.weight", "head.bias", "backbone.weight", "backbone.bias"});
  check_contains(parent.str(), "(backbone): Exported(\n    input x");

  sum(parent(make({{1, 2}}))).backward();
  for (const AnyTensor& parameter : parent.parameters()) CHECK(parameter.grad().defined());
}

TEST_CASE("an exported model can be moved, and what is left says so") {
  auto first = exported("linear");
  auto second = exported("dropout");
  second = std::move(first);
  CHECK(!second.is_training());
  check_values(second(make({{1, 2}}))[0], {6, 2});
  // NOLINTNEXTLINE(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
  CHECK_ERROR(Error, "moved", first.op_counts());
}

TEST_CASE("several threads run one exported model") {
  const auto model = exported("linear");
  const Device where = device();
  std::vector<double> totals(4);
  std::vector<std::thread> threads;
  threads.reserve(totals.size());
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      for (int i = 0; i < 20; ++i)
        totals[static_cast<std::size_t>(t)] +=
            sum(model(ones({t + 1, 2}, where)).get<float>(0)).item();
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(totals == std::vector<double>{80, 160, 240, 320});
}

TEST_CASE("a model that was exported for training refuses eval") {
  const std::string name = GENERATE("batch_norm", "batch_norm_core", "dropout", "dropout_core",
                                    "channel_dropout", "channel_dropout_core", "stochastic_depth");
  CAPTURE(name);
  auto model = exported(name);
  CHECK(model.is_training());
  CHECK_ERROR(Error, "export it again after model.eval()", model.eval().is_training());
  CHECK_ERROR(Error, "modules.py:", model.eval().is_training());
}

TEST_CASE("a parent's eval that an exported child refuses changes no mode") {
  Parent parent{"dropout"};
  CHECK_ERROR(Error, "exported for training", parent.eval().is_training());
  CHECK((parent.is_training() && parent.head.is_training() && parent.backbone.is_training()));
}

TEST_CASE("a model that was exported for evaluation stays so, even if it samples") {
  Parent parent{"evaluation"};
  parent.eval().train();
  CHECK(parent.head.is_training());
  CHECK(!parent.backbone.is_training());
  check_values(parent.backbone(make({{0}, {1}}))[0], {0, 0.999995});
}

TEST_CASE("exported dropout draws a new mask for each call, and checkpoint repeats it") {
  const auto model = exported(GENERATE("dropout", "dropout_core"));
  const auto x = ones({64}, device()).requires_grad_();
  const auto y = checkpoint(model, x).get<float>(0);
  CHECK(values_of(y) != values_of(model(x)[0]));

  sum(y).backward();
  check_values(x.grad(), values_of(y));
}

TEST_CASE("an exported batch norm updates its statistics, which load into another export") {
  const auto model = exported(GENERATE("batch_norm", "batch_norm_core"));
  for (int step = 0; step < 2; ++step) sum(model(make({{1}, {3}})).get<float>(0)).backward();

  auto other = exported("batch_norm");
  other.load_state_dict(model.state_dict());
  check_values(other.state_dict().at("norm.running_mean"), {1.5});
  check_values(other.state_dict().at("norm.running_var"), {1.75});
  check_values(other.state_dict().at("norm.num_batches_tracked"), {2});
}

}  // namespace devsel::test::exported_module_test
