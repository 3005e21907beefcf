#include "support/device.hpp"

namespace devsel::test::state_test {

void step(const Tensor<float>& x, optim::Optimizer& optimizer) {
  optimizer.zero_grad();
  sum(x * x * x).backward();
  optimizer.step();
}

/// The second optimiser is built with the defaults.
template <class Method, class Options>
void check_resumes(const Options& options) {
  const auto x = make({1, -2}).requires_grad_();
  Method original{{x}, options};
  step(x, original);

  const auto y = x.detach().clone().requires_grad_();
  Method resumed{{y}};
  resumed.load_state_dict(original.state_dict());
  for (int i = 0; i < 3; ++i) {
    step(x, original);
    step(y, resumed);
  }
  check_close(y, x, {});
}

TEST_CASE("a resumed optimiser has the options that it was saved with") {
  check_resumes<optim::AdamW>(
      optim::AdamWOptions{.lr = 0.1, .betas = {0.5, 0.9}, .eps = 0.01, .weight_decay = 0.5});
  check_resumes<optim::SGD>(
      optim::SGDOptions{.lr = 0.01, .momentum = 0.5, .weight_decay = 1, .nesterov = true});
  check_resumes<optim::RMSprop>(
      optim::RMSpropOptions{.alpha = 0.5, .momentum = 0.5, .centered = true});
}

TEST_CASE("another method's state, or one with a bad option, is refused") {
  const auto x = make({1}).requires_grad_();
  StateDict state = optim::AdamW{{x}}.state_dict();
  CHECK_ERROR(Error, "saved by AdamW, and cannot be loaded into Adam",
              optim::Adam{{x}}.load_state_dict(state));

  optim::AdamW optimizer{{x}, {.eps = 0.5}};
  state.set("beta2", tensor<double>(2));
  CHECK_ERROR(Error, "load_state_dict: each beta must be below 1",
              optimizer.load_state_dict(state));
  state.erase("beta2");
  CHECK_ERROR(Error, "\"beta2\" is missing", optimizer.load_state_dict(state));
  CHECK(optimizer.param_groups()[0]["eps"] == 0.5);
}

TEST_CASE("a gradient whose square overflows gives Adam's usual step") {
  const auto x = make({1, 1}).requires_grad_();
  optim::Adam optimizer{{x}, {.lr = 0.25}};
  for (int i = 0; i < 2; ++i) {
    optimizer.zero_grad();
    x.backward(make({1e30, -1e20}));
    optimizer.step();
  }
  check_values(x, {0.5, 1.5});
}

}  // namespace devsel::test::state_test
