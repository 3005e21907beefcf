#include <cstdint>
#include <limits>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::clip_test {

TEST_CASE("clipping scales all the gradients by their joint norm") {
  const auto a = make({0}).requires_grad_();
  const auto b = tensor<double>({0, 0}, "cpu").requires_grad_();
  sum(a * 3).backward();
  b.backward(tensor<double>({0, -4}, "cpu"));

  check_values(nn::utils::clip_grad_norm_({a, b}, 10), {5});
  check_values(a.grad(), {3});
  check_values(nn::utils::clip_grad_norm_({a, b}, 1), {5});
  check_values(a.grad(), {0.6});
  check_values(b.grad(), {0, -4 / (5 + 1e-6)});

  nn::utils::clip_grad_value_({a, b}, 0.5);
  check_values(b.grad(), {0, -0.5});
}

TEST_CASE("clipping takes many gradients of any size and counts a repeated one once") {
  std::vector<AnyTensor> parameters;
  const auto add = [&]<class T>(std::int64_t count, T grad) {
    const auto parameter = zeros<T>({count}, device()).requires_grad_();
    parameter.backward(full<T>({count}, grad, device()));
    parameters.emplace_back(parameter);
  };
  add(2051, 1.0F);
  add(0, 1.0F);
  add(1025, 2.0);
  for (int i = 0; i < 83; ++i) add(3, 1.0F);
  parameters.push_back(parameters.front());

  // 2051 + 1025 * 4 + 83 * 3 = 80 * 80
  check_values(nn::utils::clip_grad_norm_(parameters, 20), {80});
  check_close(parameters[0].grad(), full<float>({2051}, 0.25));
  check_close(parameters[2].grad(), full<double>({1025}, 2 * 20 / (80 + 1e-6)));
  check_values(parameters[85].grad(), {0.25, 0.25, 0.25});
  check_values(nn::utils::clip_grad_norm_({parameters[1]}, 20), {0});
}

TEST_CASE("clipping spreads a NaN to every gradient") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const auto x = make({0, 0}).requires_grad_();
  x.backward(make({nan, 1}));
  check_values(nn::utils::clip_grad_norm_({x}, 10), {nan});
  check_values(x.grad(), {nan, nan});
}

}  // namespace devsel::test::clip_test
