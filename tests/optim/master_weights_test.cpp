#include <cstdint>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::master_weights_test {

/// Each takes 2^-12 from x under SGD, which alone would be rounded away at 1 in either type.
template <class T>
void take_steps(const Tensor<T>& x, optim::Optimizer& optimizer, int count) {
  for (int i = 0; i < count; ++i) {
    optimizer.zero_grad();
    sum(x).backward();
    optimizer.step();
  }
}

constexpr double small_rate = 0x1p-12;

TEMPLATE_TEST_CASE("steps that are too small for a half parameter add up", "", Half, BFloat16) {
  const auto x = make<TestType>({1, 2}).requires_grad_();
  optim::SGD optimizer{{x}, {.lr = small_rate}};
  take_steps(x, optimizer, 64);
  check_close(x, make<TestType>({1 - 0x1p-6, 2 - 0x1p-6}), {});
  CHECK(x.grad().dtype() == dtype_of<TestType>);
}

TEST_CASE("Adam treats a half parameter as it does a float one") {
  const auto narrow = make<BFloat16>({1, -2}).requires_grad_();
  const auto wide = make({1, -2}).requires_grad_();
  optim::AdamW optimizer{{narrow, wide}, {.lr = 0.01}};
  for (int i = 0; i < 3; ++i) {
    optimizer.zero_grad();
    (sum(narrow).to<float>() + sum(wide)).backward();
    optimizer.step();
  }

  const StateDict state = optimizer.state_dict();
  check_close(state["state.0.master"], wide, {});
  check_close(state["state.0.exp_avg_sq"], state["state.1.exp_avg_sq"], {});
  check_close(narrow, wide.to<BFloat16>(), {});
  CHECK(!state.contains("state.1.master"));
}

TEST_CASE("a resumed optimiser has the master weights that it was saved with") {
  const auto x = make<BFloat16>({1}).requires_grad_();
  optim::SGD original{{x}, {.lr = small_rate}};
  take_steps(x, original, 7);

  // The optimiser's state may be loaded before the model's.
  const auto y = make<BFloat16>({5}).requires_grad_();
  optim::SGD resumed{{y}};
  resumed.load_state_dict(original.state_dict());
  y.detach().copy_(x.detach());
  take_steps(y, resumed, 9);
  check_close(resumed.state_dict()["state.0.master"], make({1 - 0x1p-8}), {});
}

TEST_CASE("a master follows the elements of its parameter that were overwritten") {
  const auto x = make<BFloat16>({1, 1}).requires_grad_();
  optim::SGD optimizer{{x}, {.lr = small_rate}};
  take_steps(x, optimizer, 1);
  x.detach()[1].fill_(3);
  take_steps(x, optimizer, 1);
  check_close(optimizer.state_dict()["state.0.master"],
              make({1 - (2 * small_rate), 3 - small_rate}), {});
}

TEST_CASE("a half model resumes from the optimiser state of a float one") {
  const auto wide = make({1}).requires_grad_();
  optim::SGD original{{wide}, {.lr = 0.25, .momentum = 1}};
  take_steps(wide, original, 1);

  const auto narrow = wide.detach().to<Half>().requires_grad_();
  optim::SGD resumed{{narrow}};
  resumed.load_state_dict(original.state_dict());
  take_steps(narrow, resumed, 1);
  check_values(narrow, {0.25});
}

TEST_CASE("half parameters that overlap are refused") {
  const auto x = make<Half>({1, 2, 3});
  const std::vector<AnyTensor> parts{x.slice(0, 0, 2).detach().requires_grad_(),
                                     x.slice(0, 1, 3).detach().requires_grad_()};
  CHECK_ERROR(Error, "two float16 parameters share memory", optim::SGD{parts});
}

TEST_CASE("the norm of half gradients does not overflow") {
  const auto x = make<Half>({0, 0}).requires_grad_();
  x.backward(make<Half>({45000, 60000}));
  nn::utils::clip_grad_norm_({x}, 5);
  check_close(x.grad(), make<Half>({3, 4}), {2e-3, 0});
}

}  // namespace devsel::test::master_weights_test
