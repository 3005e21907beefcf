#include <cmath>
#include <limits>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::special_test {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double inf = std::numeric_limits<double>::infinity();

std::vector<Case> between(double low, double high) {
  return {Case{{Values{{}, low, high}}}, Case{{Values{{0, 3}}}},
          Case{{Values{{5, 15}, low, high}}}};
}

TEST_CASE("special functions agree with PyTorch", "[table]") {
  OpTable table{"ops/special/reference.txt"};
  const std::vector<Case> real = each_of({{}, {0, 3}, {5, 15}});
  const std::vector<Case> pairs{
      Case{{Values{}, Values{}}}, {{{{0, 3}}, {{3}}}}, {{{{2, 1, 23}}, {{3, 1}}}}};

  table.add<Floats>("torch.tan(a)", between(-1.2, 1.2), [](const auto& in) { return tan(in.a); });
  table.add<Floats>("torch.asin(a)", between(-0.9, 0.9), [](const auto& in) { return asin(in.a); });
  table.add<Floats>("torch.acos(a)", between(-0.9, 0.9), [](const auto& in) { return acos(in.a); });
  table.add<Floats>("torch.atanh(a)", between(-0.9, 0.9),
                    [](const auto& in) { return atanh(in.a); });
  table.add<Floats>("torch.atan(a)", real, [](const auto& in) { return atan(in.a); });
  table.add<Floats>("torch.sinh(a)", real, [](const auto& in) { return sinh(in.a); });
  table.add<Floats>("torch.cosh(a)", real, [](const auto& in) { return cosh(in.a); });
  table.add<Floats>("torch.asinh(a)", real, [](const auto& in) { return asinh(in.a); });
  table.add<Floats>("torch.expm1(a)", real, [](const auto& in) { return expm1(in.a); });
  table.add<Floats>("torch.exp2(a)", real, [](const auto& in) { return exp2(in.a); });
  table.add<Floats>("torch.erfc(a)", real, [](const auto& in) { return erfc(in.a); });
  table.add<Floats>("torch.acosh(a)", between(1.1, 9), [](const auto& in) { return acosh(in.a); });
  table.add<Floats>("torch.log2(a)", between(0.1, 9), [](const auto& in) { return log2(in.a); });
  table.add<Floats>("torch.log10(a)", between(0.1, 9), [](const auto& in) { return log10(in.a); });
  table.add<Floats>("torch.logit(a)", between(0.05, 0.95),
                    [](const auto& in) { return logit(in.a); });
  table.add<Floats>("torch.logit(a, 0.25)", between(-1, 2),
                    [](const auto& in) { return logit(in.a, 0.25); });
  table.add<Floats>("torch.atan2(a, b)", pairs, [](const auto& in) { return atan2(in.a, in.b); });
  table.add<Floats>("torch.hypot(a, b)", pairs, [](const auto& in) { return hypot(in.a, in.b); });
  table.add<Floats>("torch.logaddexp(a, b)", pairs,
                    [](const auto& in) { return logaddexp(in.a, in.b); });
  table.add<Floats>("torch.xlogy(a, b.abs() + 1)", pairs,
                    [](const auto& in) { return xlogy(in.a, abs(in.b) + 1); });
  table.add<Floats>("torch.xlogy(2, a) + torch.xlogy(a, 3)", between(0.5, 4),
                    [](const auto& in) { return xlogy(2, in.a) + xlogy(in.a, 3); });
  table.check();
}

TEST_CASE("expm1 of a float is accurate at every size") {
  std::vector<float> values;
  std::vector<double> expected;
  for (int step = -400; step <= 60; ++step) {
    for (const float sign : {-1.0F, 1.0F}) {
      values.push_back(sign * std::exp2(static_cast<float>(step) / 10));
      expected.push_back(std::expm1(double{values.back()}));
    }
  }
  check_close(values_of(expm1(from_vector(values, {-1}, device()))), expected, {3e-7, 0});
  check_values(expm1(make({-inf, inf, nan})), {-1, inf, nan});
}

TEST_CASE("the logarithm to base 2 of a power of two is whole") {
  CHECK(log2(make({0x1p-20, 8, 0x1p29})).to_vector() == std::vector<float>{-20, 3, 29});
}

TEST_CASE("hypot, atan2 and asinh have gradients where a square would overflow or be zero") {
  const auto x = make({3e30, 0}).requires_grad_();
  const auto y = make({4e30, 0});
  check_values(hypot(x, y), {5e30, 0});
  sum(hypot(x, y)).backward();
  check_values(x.grad(), {0.6, 0});

  x.grad().zero_();
  sum(atan2(x, y)).backward();
  check_values(x.grad() * 1e30, {0.16, 0});

  x.grad().zero_();
  asinh(x).backward(make({3e30, 1}));
  check_values(x.grad(), {1, 1});
}

TEST_CASE("logaddexp takes huge and infinite terms") {
  const auto a = make({1e4, -inf, -inf, inf, nan}).requires_grad_();
  const auto total = logaddexp(a, make({0, 2, -inf, inf, 0}));
  total.backward(ones_like(total));
  check_values(total, {1e4, 2, -inf, inf, nan});
  check_values(a.grad(), {1, 0, 0.5, 0.5, nan});
}

TEST_CASE("xlogy is zero where x is, unless y is NaN") {
  const auto y = make({0, -1, inf, nan}).requires_grad_();
  const auto out = xlogy(0, y);
  out.backward(ones_like(out));
  check_values(out, {0, 0, 0, nan});
  check_values(y.grad(), {0, 0, 0, nan});
}

TEST_CASE("logit is infinite at the ends of its domain, and NaN outside it") {
  const auto x = make({-1, 0, 1, 2}).requires_grad_();
  sum(logit(x)).backward();
  check_values(logit(x), {nan, -inf, inf, nan});
  check_values(x.grad(), {nan, inf, inf, nan});
  CHECK_ERROR(Error, "logit: eps must be from 0 to 1, but is -1", logit(x, -1));
}

}  // namespace devsel::test::special_test
