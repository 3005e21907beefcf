#include <cmath>
#include <limits>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::activation_test {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double inf = std::numeric_limits<double>::infinity();

TEST_CASE("activations agree with PyTorch", "[table]") {
  OpTable table{"ops/activation/reference.txt"};
  std::vector<Case> real = each_of({{}, {0, 3}, {5, 15}});
  real.push_back({{Values{{40}, -30, 30}}});
  const std::vector<Case> sloped{Case{{Values{}, Values{{1}}}},
                                 {{{{5}}, Values{}}},
                                 {{{{0, 3}}, {{3}}}},
                                 {{{{2, 3, 11}}, {{3}}}},
                                 {{{{2, 3}}, {{1}}}}};

  table.add<Floats>("F.gelu(a, approximate='tanh')", real,
                    [](const auto& in) { return gelu(in.a, GeluForm::tanh); });
  table.add<Floats>("F.leaky_relu(a)", real, [](const auto& in) { return leaky_relu(in.a); });
  table.add<Floats>("F.elu(a, 0.5)", real, [](const auto& in) { return elu(in.a, 0.5); });
  table.add<Floats>("F.selu(a)", real, [](const auto& in) { return selu(in.a); });
  table.add<Floats>("F.celu(a, 2)", real, [](const auto& in) { return celu(in.a, 2); });
  table.add<Floats>("F.softplus(a)", real, [](const auto& in) { return softplus(in.a); });
  table.add<Floats>("F.softplus(a, 2, 3)", real,
                    [](const auto& in) { return softplus(in.a, {.beta = 2, .threshold = 3}); });
  table.add<Floats>("F.hardtanh(a, -2, 3)", real,
                    [](const auto& in) { return hardtanh(in.a, -2, 3); });
  table.add<Floats>("F.hardswish(a)", real, [](const auto& in) { return hardswish(in.a); });
  table.add<Floats>("F.mish(a)", real, [](const auto& in) { return mish(in.a); });
  table.add<Floats>("F.logsigmoid(a)", real, [](const auto& in) { return logsigmoid(in.a); });
  table.add<Floats>("F.softsign(a)", real, [](const auto& in) { return softsign(in.a); });
  table.add<Floats>("F.hardshrink(a)", real, [](const auto& in) { return hardshrink(in.a); });
  table.add<Floats>("F.softshrink(a, 2)", real, [](const auto& in) { return softshrink(in.a, 2); });
  table.add<Floats>("F.tanhshrink(a)", real, [](const auto& in) { return tanhshrink(in.a); });
  // The gradient of F.hardsigmoid has only the precision of a float.
  table.add<Floats>("F.relu6(a + 3) / 6", real, [](const auto& in) { return hardsigmoid(in.a); });
  table.add<Numbers>("F.relu6(a)", real, [](const auto& in) { return relu6(in.a); });
  table.add<Numbers>("F.threshold(a, 1, 7)", real,
                     [](const auto& in) { return threshold(in.a, 1, 7); });
  table.add<Floats>("F.prelu(a, b)", sloped, [](const auto& in) { return prelu(in.a, in.b); });
  table.add<Floats>("F.glu(a, 1)", each_of({{3, 0}, {2, 6, 3}}),
                    [](const auto& in) { return glu(in.a, 1); });
  table.check();
}

/// Checks the values and the slopes at -infinity and infinity, and that NaN stays NaN.
void check_limits(Tensor<float> (*activation)(const Tensor<float>&),
                  const std::vector<double>& values, const std::vector<double>& slopes) {
  const auto x = make({-inf, inf}).requires_grad_();
  const auto y = activation(x);
  y.backward(ones_like(y));
  check_values(y, values);
  check_values(x.grad(), slopes);
  check_values(activation(make({nan})), {nan});
}

TEST_CASE("activations have their limits at infinity") {
  check_limits([](const auto& x) { return gelu(x, GeluForm::tanh); }, {0, inf}, {0, 1});
  check_limits([](const auto& x) { return leaky_relu(x, 0); }, {0, inf}, {0, 1});
  check_limits([](const auto& x) { return elu(x); }, {-1, inf}, {0, 1});
  check_limits([](const auto& x) { return softplus(x); }, {0, inf}, {0, 1});
  check_limits([](const auto& x) { return softshrink(x); }, {-inf, inf}, {1, 1});
  check_limits([](const auto& x) { return hardshrink(x); }, {-inf, inf}, {1, 1});
  check_limits(logsigmoid<float>, {-inf, 0}, {1, 0});
  check_limits(mish<float>, {0, inf}, {0, 1});
  check_limits(softsign<float>, {-1, 1}, {0, 0});
  check_limits(tanhshrink<float>, {-inf, inf}, {1, 1});
  check_limits(relu6<float>, {0, 6}, {0, 0});
  check_limits(hardsigmoid<float>, {0, 1}, {0, 0});
  check_limits(hardswish<float>, {0, inf}, {0, 1});
}

TEST_CASE("activations keep the precision of tiny results") {
  constexpr Tolerance relative{1e-6, 0};
  check_close(values_of(softplus(make({-50}))), {std::exp(-50.0)}, relative);
  check_close(values_of(logsigmoid(make({50}))), {-std::exp(-50.0)}, relative);
  check_close(values_of(elu(make({-1e-20}))), {-1e-20}, relative);
}

TEST_CASE("activations have PyTorch's gradients at their kinks") {
  const auto x = make({-3, 0, 3}).requires_grad_();
  const auto slopes = [&](const Tensor<float>& y) {
    sum(y).backward();
    auto result = x.grad().clone();
    x.grad().zero_();
    return result;
  };
  check_values(slopes(leaky_relu(x, 0.5)), {0.5, 0.5, 1});
  check_values(slopes(hardtanh(x, -3, 3)), {0, 1, 0});
  check_values(slopes(hardswish(x)), {0, 0.5, 1});
  check_values(slopes(softshrink(x, 3)), {0, 0, 0});
}

TEST_CASE("an activation names a bad option or shape") {
  const auto x = counting({2, 3});
  CHECK_ERROR(Error, "leaky_relu: negative_slope must be finite", leaky_relu(x, nan));
  CHECK_ERROR(Error, "elu: alpha must be finite", elu(x, inf));
  CHECK_ERROR(Error, "celu: alpha must not be 0", celu(x, 0));
  CHECK_ERROR(Error, "softplus: beta must not be 0", softplus(x, {.beta = 0}));
  CHECK_ERROR(Error, "softplus: threshold must not be NaN", softplus(x, {.threshold = nan}));
  CHECK_ERROR(Error, "hardtanh: min_val must be at most max_val", hardtanh(x, {.min_val = 2}));
  CHECK_ERROR(Error, "hardshrink: lambd must be at least 0", hardshrink(x, -1));
  CHECK_ERROR(Error, "softshrink: lambd must be at least 0", softshrink(x, -1));
  CHECK_ERROR(ShapeError, "glu: dimension -1 of shape [2, 3] cannot be halved", glu(x));
  CHECK_ERROR(ShapeError, "prelu: the weight has shape [2]", prelu(x, counting({2})));
}

}  // namespace devsel::test::activation_test
