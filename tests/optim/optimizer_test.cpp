#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include <devsel/backend/common/tensor_list.hpp>

#include "support/op_table.hpp"

namespace devsel::test::optimizer_test {

/// Three steps on sum(p * p * b), from p = a. update_references.py has its twin.
template <class Method, class T, class Options>
Tensor<T> optimised(const Inputs<T>& in, const Options& options) {
  const Tensor<T> parameter = in.a.detach().requires_grad_();
  Method optimizer{{parameter}, options};
  for (int step = 0; step < 3; ++step) {
    optimizer.zero_grad();
    sum(parameter * parameter * in.b.detach()).backward();
    optimizer.step();
  }
  return parameter.detach();
}

TEST_CASE("optimisers agree with PyTorch", "[table]") {
  OpTable table{"optim/reference.txt"};
  const std::vector<Case> cases = edge_cases(2, 1, 3);

  table.add<Floats>(
      "optimised(torch.optim.SGD, a, b, lr=0.1, weight_decay=0.5)", cases, [](const auto& in) {
        return optimised<optim::SGD>(in, optim::SGDOptions{.lr = 0.1, .weight_decay = 0.5});
      });
  table.add<Floats>("optimised(torch.optim.SGD, a, b, lr=0.1, momentum=0.9, dampening=0.25)", cases,
                    [](const auto& in) {
                      return optimised<optim::SGD>(
                          in, optim::SGDOptions{.lr = 0.1, .momentum = 0.9, .dampening = 0.25});
                    });
  table.add<Floats>("optimised(torch.optim.SGD, a, b, lr=0.1, momentum=0.5, nesterov=True)", cases,
                    [](const auto& in) {
                      return optimised<optim::SGD>(
                          in, optim::SGDOptions{.lr = 0.1, .momentum = 0.5, .nesterov = true});
                    });
  table.add<Floats>("optimised(torch.optim.Adam, a, b, lr=0.1)", cases, [](const auto& in) {
    return optimised<optim::Adam>(in, optim::AdamOptions{.lr = 0.1});
  });
  table.add<Floats>(
      "optimised(torch.optim.Adam, a, b, lr=0.1, betas=(0.5, 0.75), eps=0.1, weight_decay=2)",
      cases, [](const auto& in) {
        return optimised<optim::Adam>(
            in, optim::AdamOptions{.lr = 0.1, .betas = {0.5, 0.75}, .eps = 0.1, .weight_decay = 2});
      });
  table.add<Floats>("optimised(torch.optim.AdamW, a, b, lr=0.1)", cases, [](const auto& in) {
    return optimised<optim::AdamW>(in, optim::AdamWOptions{.lr = 0.1});
  });
  table.add<Floats>(
      "optimised(torch.optim.RMSprop, a, b, lr=0.1, weight_decay=0.5)", cases, [](const auto& in) {
        return optimised<optim::RMSprop>(in, optim::RMSpropOptions{.lr = 0.1, .weight_decay = 0.5});
      });
  for (const auto& [momentum, centered] : {std::pair{0.5, false}, {0.0, true}, {0.5, true}}) {
    const optim::RMSpropOptions options{
        .alpha = 0.75, .eps = 0.1, .momentum = momentum, .centered = centered};
    table.add<Floats>(
        fmt::format(
            "optimised(torch.optim.RMSprop, a, b, alpha=0.75, eps=0.1, momentum={}, centered={:d})",
            momentum, centered),
        cases, [options](const auto& in) { return optimised<optim::RMSprop>(in, options); });
  }
  table.check();
}

void step_on(nn::Linear<float>& layer, optim::Optimizer& optimizer) {
  optimizer.zero_grad();
  sum(square(layer(tensor<float>({1, 2}, layer.weight.device())))).backward();
  optimizer.step();
}

nn::Linear<float> seeded_layer() {
  manual_seed(4);
  return {2, 3};
}

TEST_CASE("an optimiser's state follows its model to another device") {
  auto moved = seeded_layer();
  auto unmoved = seeded_layer();
  optim::Adam moved_optimizer{moved.parameters(), {.lr = 0.1}};
  optim::Adam unmoved_optimizer{unmoved.parameters(), {.lr = 0.1}};

  for (int step = 0; step < 4; ++step) {
    if (step == 2) moved.to(device());
    step_on(moved, moved_optimizer);
    step_on(unmoved, unmoved_optimizer);
  }
  check_close(moved.weight, unmoved.weight);
  CHECK(moved_optimizer.state_dict().at("state.0.exp_avg").device() == device());
}

TEST_CASE("a restored optimiser goes on with the same bits") {
  auto original = seeded_layer().to(device());
  optim::AdamW optimizer{original.parameters()};
  optimizer.set_lr(0.05);
  step_on(original, optimizer);

  auto restored = nn::Linear<float>{2, 3}.to(device());
  optim::AdamW restored_optimizer{restored.parameters()};
  restored.load_state_dict(original.state_dict());
  restored_optimizer.load_state_dict(optimizer.state_dict());
  CHECK(restored_optimizer.lr() == 0.05);

  step_on(original, optimizer);
  step_on(restored, restored_optimizer);
  check_close(restored.weight, original.weight, {});
  CHECK_ERROR(Error, "saved by AdamW, and cannot be loaded into SGD",
              optim::SGD{restored.parameters()}.load_state_dict(optimizer.state_dict()));
}

TEST_CASE("an optimiser refuses a state that it could not have saved, and changes nothing") {
  optim::Adam optimizer{{make({1}).requires_grad_()}, {.lr = 0.5}};
  const auto load = [&](double lr, std::int64_t step) {
    optimizer.load_state_dict({{"lr", tensor<double>(lr)},
                               {"state.0.step", tensor<std::int64_t>(step)},
                               {"state.0.exp_avg", ones({1})},
                               {"state.0.exp_avg_sq", ones({1})}});
  };
  CHECK_ERROR(Error, "load_state_dict: lr must be at least 0, but it is -1", load(-1, 3));
  CHECK_ERROR(Error, "but it is nan", load(std::numeric_limits<double>::quiet_NaN(), 3));
  CHECK_ERROR(Error, "\"state.0.step\" is -1, which cannot be a count", load(0.1, -1));
  CHECK_ERROR(Error, "cannot be a count", load(0.1, INT64_MAX));
  CHECK(optimizer.lr() == 0.5);
  check_values(optimizer.state_dict().at("state.0.exp_avg"), {0});
}

TEST_CASE("a parameter with no gradient is left alone") {
  auto layer = seeded_layer().to(device());
  const auto before = layer.bias.detach().clone();
  layer.bias.requires_grad_(false);
  optim::AdamW optimizer{layer.parameters(), {.lr = 1}};
  step_on(layer, optimizer);
  check_close(layer.bias, before, {});
}

/// More than one launch takes: empty, odd and long ones, a misaligned one and a strided one.
template <class T>
void add_assorted_parameters(std::vector<AnyTensor>& parameters) {
  const auto add = [&](const Tensor<T>& values) {
    parameters.push_back(values.detach().requires_grad_());
  };
  for (const std::int64_t count : {0, 1023, 0, 1024, 1025, 2051}) add(randn<T>({count}, device()));
  add(randn<T>({1030}, device()).slice(0, 1, 1030));
  add(randn<T>({3, 5}, device()).t());
  for (int i = 0; i < detail::tensors_per_launch; ++i) add(randn<T>({i % 7}, device()));
}

/// The table above ties a lone parameter's steps to PyTorch's.
template <class Method, class Options>
void check_together_as_alone(const Options& options) {
  std::vector<AnyTensor> together;
  std::vector<AnyTensor> alone;
  for (auto* parameters : {&together, &alone}) {
    manual_seed(6);
    add_assorted_parameters<float>(*parameters);
    add_assorted_parameters<double>(*parameters);
  }

  std::vector<Method> optimizers;
  optimizers.emplace_back(together, options);
  for (const AnyTensor& parameter : alone) optimizers.emplace_back(std::vector{parameter}, options);

  for (std::size_t step = 0; step < 2; ++step) {
    // Parameter 1 misses the first step, so its count differs from the others'.
    for (std::size_t i = 0; i < alone.size(); ++i) {
      if (step == 0 && i == 1) continue;
      detail::visit_dtype<detail::ComputeFloats>(alone[i].dtype(), [&]<class T>() {
        const Tensor<T> grad = randn<T>(alone[i].shape()).to(device());
        alone[i].as<T>().backward(grad);
        together[i].as<T>().backward(grad);
      });
    }
    for (Method& optimizer : optimizers) optimizer.step();
  }
  for (std::size_t i = 0; i < alone.size(); ++i) check_close(together[i], alone[i], {});
}

TEST_CASE("parameters that step together get the bits that each gets alone") {
  check_together_as_alone<optim::SGD>(optim::SGDOptions{.lr = 0.1, .weight_decay = 0.5});
  check_together_as_alone<optim::SGD>(optim::SGDOptions{.momentum = 0.9, .dampening = 0.5});
  check_together_as_alone<optim::RMSprop>(optim::RMSpropOptions{.momentum = 0.5, .centered = true});
  check_together_as_alone<optim::AdamW>(optim::AdamWOptions{.lr = 0.1});
}

TEST_CASE("parameters that share memory each take their step") {
  const auto memory = zeros({3}, device());
  const auto front = memory.slice(0, 0, 2).detach().requires_grad_();
  const auto back = memory.slice(0, 1, 3).detach().requires_grad_();
  sum(front + (back * 10)).backward();
  optim::SGD{{front, back}, {.lr = 1}}.step();
  check_values(memory, {-1, -11, -10});
}

TEST_CASE("a step leaves no subnormal moment and leaves subnormals on for the caller") {
  const auto x = ones({100}, device()).requires_grad_();
  optim::Adam optimizer{{x}};
  x.backward(full<float>({100}, 1e-37F, device()));
  optimizer.step();
  check_close(optimizer.state_dict().at("state.0.exp_avg"), zeros({100}), {});

  const volatile float least_normal = std::numeric_limits<float>::min();
  const volatile float half = least_normal / 2;
  CHECK(half * 2 == std::numeric_limits<float>::min());
}

TEST_CASE("a step between forward and backward is an error") {
  const auto x = make({1}).requires_grad_();
  optim::SGD optimizer{{x}};
  const auto stale = sum(x * x);
  sum(x).backward();
  optimizer.step();
  CHECK_ERROR(Error, "changed in place", stale.backward());
}

TEST_CASE("an optimiser's bad settings are refused by name") {
  const auto x = make({1}).requires_grad_();
  CHECK_ERROR(Error, "Adam: lr must be at least 0, but it is -1", optim::Adam({x}, {.lr = -1}));
  CHECK_ERROR(Error, "each beta must be below 1", optim::Adam({x}, {.betas = {0.9, 1}}));
  CHECK_ERROR(Error, "nesterov", optim::SGD({x}, {.nesterov = true}));
  CHECK_ERROR(Error, "empty", optim::SGD(std::vector<AnyTensor>{}));
  CHECK_ERROR(Error, "parameter 1 is not a floating-point leaf", optim::SGD({x, x * 2}));
}

}  // namespace devsel::test::optimizer_test
