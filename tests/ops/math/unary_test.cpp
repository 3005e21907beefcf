#include <cstdint>
#include <limits>

#include "support/op_table.hpp"

namespace devsel::test::unary_test {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double inf = std::numeric_limits<double>::infinity();

TEST_CASE("functions of one variable agree with PyTorch", "[table]") {
  OpTable table{"ops/math/reference.txt"};
  const std::vector<Case> real = edge_cases(1);
  const std::vector<Case> positive = edge_cases(1, 0.1, 9);

  table.add<Floats>("torch.exp(a)", real, [](const auto& in) { return exp(in.a); });
  table.add<Floats>("torch.sin(a)", real, [](const auto& in) { return sin(in.a); });
  table.add<Floats>("torch.cos(a)", real, [](const auto& in) { return cos(in.a); });
  table.add<Floats>("torch.tanh(a)", real, [](const auto& in) { return tanh(in.a); });
  table.add<Floats>("torch.erf(a)", real, [](const auto& in) { return erf(in.a); });
  table.add<Floats>("torch.floor(a)", real, [](const auto& in) { return floor(in.a); });
  table.add<Floats>("torch.ceil(a)", real, [](const auto& in) { return ceil(in.a); });
  table.add<Floats>("torch.trunc(a)", real, [](const auto& in) { return trunc(in.a); });
  table.add<Floats>("torch.round(a)", real, [](const auto& in) { return round(in.a); });
  table.add<Floats>("torch.sigmoid(a)", real, [](const auto& in) { return sigmoid(in.a); });
  table.add<Floats>("torch.log(a)", positive, [](const auto& in) { return log(in.a); });
  table.add<Floats>("torch.log1p(a)", positive, [](const auto& in) { return log1p(in.a); });
  table.add<Floats>("torch.sqrt(a)", positive, [](const auto& in) { return sqrt(in.a); });
  table.add<Floats>("torch.rsqrt(a)", positive, [](const auto& in) { return rsqrt(in.a); });
  table.add<Numbers>("torch.abs(a)", real, [](const auto& in) { return abs(in.a); });
  table.add<Numbers>("torch.sign(a)", real, [](const auto& in) { return sign(in.a); });
  table.add<Numbers>("torch.relu(a)", real, [](const auto& in) { return relu(in.a); });
  table.add<Floats>("F.silu(a)", real, [](const auto& in) { return silu(in.a); });
  table.add<Floats>("F.gelu(a)", real, [](const auto& in) { return gelu(in.a); });
  table.add<Numbers>("a.clone().relu_()", real, [](const auto& in) { return relu_(in.a.clone()); });
  table.check();
}

TEST_CASE("relu keeps NaN and has PyTorch's gradient at zero and NaN") {
  const auto x = make({-1, 0, nan, 2}).requires_grad_();
  const auto y = relu(x);
  check_values(y, {0, 0, nan, 2});

  y.backward(make({inf, 1, 1, 1}));
  check_values(x.grad(), {0, 0, 1, 1});
}

TEST_CASE("activations saturate without overflowing") {
  const auto x = make({-1e4, 1e4});
  check_values(sigmoid(x), {0, 1});
  check_values(tanh(x), {-1, 1});
  check_values(gelu(x), {0, 1e4});
  check_values(exp(x), {0, inf});
}

TEST_CASE("halves round to the even neighbour") {
  check_values(round(make({0.5, 1.5, 2.5, -0.5})), {0, 2, 2, 0});
}

TEST_CASE("relu_ through a view changes its base, with and without autograd") {
  const auto x = make({{-1, 2}, {-3, 4}}).requires_grad_(GENERATE(false, true));
  const auto y = x * 2;
  relu_(y[0]);
  check_values(y, {0, 4, -6, 8});
  if (!x.requires_grad()) return;

  sum(y).backward();
  check_values(x.grad(), {0, 2, 2, 2});
}

}  // namespace devsel::test::unary_test
