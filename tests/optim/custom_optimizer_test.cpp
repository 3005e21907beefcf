#include <vector>

#include "support/device.hpp"

namespace devsel::test::custom_optimizer_test {

/// Steps by the sign of a blend of the gradient and its running mean (Chen et al., 2023).
class Lion : public optim::Optimizer {
 public:
  explicit Lion(const std::vector<AnyTensor>& parameters, double lr = 1e-4)
      : Optimizer{"Lion", parameters, {{"lr", lr}, {"beta1", 0.5}, {"beta2", 0.75}}, {"exp_avg"}} {}

 private:
  void update(const std::vector<optim::ParameterState*>& states,
              const optim::ParamGroup& group) override {
    for (optim::ParameterState* state : states) {
      const auto parameter = state->parameter.as<float>();
      const auto mean = state->moment("exp_avg").as<float>();
      const auto grad = parameter.grad();
      parameter -= group["lr"] * sign(grad + (group["beta1"] * (mean - grad)));
      mean.copy_(grad + (group["beta2"] * (mean - grad)));
    }
  }
};

/// Asks for a moment that it does not list.
class Forgetful : public optim::Optimizer {
 public:
  explicit Forgetful(const std::vector<AnyTensor>& parameters)
      : Optimizer{"Forgetful", parameters, {{"lr", 1}}} {}

 private:
  void update(const std::vector<optim::ParameterState*>& states,
              const optim::ParamGroup& /*group*/) override {
    states.front()->moment("velocity");
  }
};

TEST_CASE("a user's optimiser has groups, a scheduler and a saved state") {
  const auto x = make({0}).requires_grad_();
  const auto y = make({0}).requires_grad_();
  const auto step = [&](Lion& optimizer, optim::LRScheduler& scheduler, double grad) {
    optimizer.zero_grad();
    sum((x + y) * grad).backward();
    optimizer.step();
    scheduler.step();
  };

  Lion original{{x}, 1};
  original.add_param_group({y}, {{"lr", 8}, {"beta1", 0}});
  optim::ExponentialLR halving{original, 0.5};
  step(original, halving, 8);
  check_values(cat({x, y}), {-1, -8});
  check_values(original.state_dict().at("state.1.exp_avg"), {2});

  Lion resumed{{x}};
  resumed.add_param_group({y});
  resumed.load_state_dict(original.state_dict());
  optim::ExponentialLR scheduler{resumed, 1};
  scheduler.load_state_dict(halving.state_dict());

  // The mean of 2 outweighs this gradient for x, but y does not use its mean.
  step(resumed, scheduler, -1);
  check_values(cat({x, y}), {-1.5, -4});
  CHECK(scheduler.get_last_lr() == std::vector<double>{0.25, 2});
  CHECK_ERROR(Error, "saved by Lion, and cannot be loaded into SGD",
              optim::SGD{{x}}.load_state_dict(resumed.state_dict()));
}

TEST_CASE("mistakes in the use of a user's optimiser are named") {
  const auto x = make({0}).requires_grad_();
  sum(x).backward();
  Forgetful optimizer{{x}};
  CHECK_ERROR(Error, "there is no \"velocity\"; list it among the moments", optimizer.step());
  CHECK_ERROR(Error, "there is no option \"beta\"; this optimiser has lr",
              optimizer.add_param_group({make({0}).requires_grad_()}, {{"beta", 1}}));
  CHECK_ERROR(Error, "OneCycleLR: the optimiser has no momentum or beta1",
              optim::OneCycleLR(optimizer, 1, {.total_steps = 5}));
}

}  // namespace devsel::test::custom_optimizer_test
