#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "graph/cases.hpp"

namespace devsel::test::exported_running_test {

using Step = nn::Exported::Step;

TEST_CASE("nested conds take one branch each, and close over parameters and sizes") {
  const auto model = exported(GENERATE("cond", "cond_core"));
  check_values(model(make({-1, -3}))[0], {1, 3});
  check_values(model(make({-1, -3}))[1], {-2});
  check_values(model(make({1, 2}))[0], {3, 4});

  const auto x = make({1, 2, 3, 4}).requires_grad_();
  const auto y = model(x).get<float>(0);
  check_values(y, {2, 4, 6, 8});
  sum(y).backward();
  check_values(x.grad(), {2, 2, 2, 2});
  check_values(model.parameters().at(0).grad(), {10});
  CHECK(model.op_counts().at("higher_order.cond") == 2);
}

TEST_CASE("no gradient passes through a no_grad block, but one does through enable_grad in it") {
  const auto model = exported("blocks");
  const auto x = make({1, 2}).requires_grad_();
  const Outputs out = model(x);
  check_values(out[0], {4, 18});
  CHECK(!out[1].requires_grad());
  CHECK(is_grad_enabled());

  sum(out.get<float>(0)).backward();
  check_values(x.grad(), {4, 9});
  check_values(model.parameters().at(0).grad(), {1, 2});
}

TEST_CASE("sizes may depend on the data, and the model's own checks hold") {
  const auto model = exported(GENERATE("data_dependent", "data_dependent_core"));
  const Outputs out = model(make({3, -1, 1, 2}));
  check_values(out[0], {6, 2, 4});
  check_values(out[1], {1, 1});
  check_values(out[2], {3});
  CHECK_ERROR(Error, "the model's check failed", model(make({0, 0, 0, 1})));
}

TEST_CASE("a key-value cache lasts from call to call, until a state dict resets it") {
  auto model = exported(GENERATE("cache", "cache_core"));
  const detail::GradMode mode{GENERATE(false, true)};
  check_values(model(make({{1, 2}}))[0], {2, 4});
  check_values(model(make({{3, 4}}))[0], {8, 12});
  check_values(model.state_dict().at("keys"), {2, 4, 6, 8, 0, 0});
  check_values(model.state_dict().at("position"), {2});

  model.load_state_dict(exported("cache").state_dict());
  check_values(model(make({{3, 4}}))[0], {6, 8});
}

TEST_CASE("an op's error names the op and its line of Python") {
  const auto model = edited("chain", "[65536]", "[2,-1,-7]");
  CHECK_ERROR(ShapeError, "in aten.expand.default, at control.py:", model(make({1})));
}

TEST_CASE("each intermediate tensor is freed after its last use") {
  const auto model = exported("chain");
  const auto x = make({1}).requires_grad_(GENERATE(false, true));
  std::vector<std::weak_ptr<const void>> memory;
  const auto watch = [&](const Step& step) {
    if (step.op != "aten.add.Tensor") return;
    memory.emplace_back(handle_of(step.results.at(0))->storage);
    CHECK(std::ranges::count_if(memory, [](const auto& each) { return !each.expired(); }) <= 2);
  };
  check_values(model(std::vector<AnyTensor>{x}, watch)[0], {17});
  CHECK(memory.size() == 16);
}

TEST_CASE("a watcher sees each op, its line and its results") {
  const auto model = exported("linear");
  Names ops;
  model(example_inputs("linear"), [&](const Step& step) {
    if (ops.empty()) check_values(step.results.at(0), {3, -5, 9, 9});
    check_contains(std::string{step.source}, ": return nn.functional.linear(x, self.weight");
    ops.emplace_back(step.op);
  });
  CHECK(ops == Names{"aten.linear.default", "aten.relu.default"});
  CHECK(model.op_counts() == std::map<std::string, std::size_t>{{ops[0], 1}, {ops[1], 1}});
}

TEST_CASE("random programs of views and in-place ops have eager PyTorch's values and gradients") {
  const StateDict expected =
      io::load_safetensors(file("fixtures/exported/cases/random_programs.safetensors"));
  const detail::GradMode mode{GENERATE(false, true)};
  std::vector<AnyTensor> inputs;
  for (const AnyTensor& x : example_inputs("random_programs"))
    inputs.push_back(x.clone().requires_grad_());

  const Outputs out = exported("random_programs")(inputs);
  REQUIRE(out.size() * 2 == expected.size());
  for (std::size_t i = 0; i < out.size(); ++i) {
    CAPTURE(i);
    const auto y = out.get<float>(i);
    check_close(y, expected.at(fmt::format("output.{}", i)));
    if (!is_grad_enabled()) continue;

    // The second term gives the input a gradient, even if the program does not.
    const auto x = inputs[i].as<float>();
    (sum(y * (remainder(counting(y.shape()), 7) - 2.5)) + sum(x * 0)).backward();
    check_close(x.grad(), expected.at(fmt::format("grad.{}", i)));
  }
}

TEST_CASE("a write is refused where the file does not show what it changes") {
  CHECK_ERROR(FormatError,
              "does not show whether it is a view\n    at refused.py:", exported("unknown_layout"));
}

}  // namespace devsel::test::exported_running_test
