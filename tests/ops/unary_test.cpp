#include <cstdint>
#include <limits>

#include "support/op_table.hpp"

namespace devsel::test::unary_test {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double inf = std::numeric_limits<double>::infinity();

TEST_CASE("functions of one variable agree with PyTorch", "[table]") {
  OpTable table{"unary"};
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
  table.check();
}

TEST_CASE("casts agree with PyTorch", "[table]") {
  OpTable table{"cast"};
  const std::vector<Case> cases = edge_cases(1, 0, 200);

  table.add<AllTypes>("a.to(torch.float64)", cases,
                      [](const auto& in) { return in.a.template to<double>(); });
  table.add<AllTypes>("a.to(torch.float32)", cases,
                      [](const auto& in) { return in.a.template to<float>(); });
  table.add<AllTypes>("a.to(torch.int32)", cases,
                      [](const auto& in) { return in.a.template to<std::int32_t>(); });
  table.add<AllTypes>("a.to(torch.int64)", cases,
                      [](const auto& in) { return in.a.template to<std::int64_t>(); });
  table.add<AllTypes>("a.to(torch.uint8)", cases,
                      [](const auto& in) { return in.a.template to<std::uint8_t>(); });
  table.add<AllTypes>("a.to(torch.bool)", cases,
                      [](const auto& in) { return in.a.template to<bool>(); });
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

TEST_CASE("a cast to an integer is defined for every float") {
  const auto x = make({-2.7, 2.7, nan, inf, -inf, 3e9});
  check_values(x.to<std::int32_t>(), {-2, 2, 0, 2147483647, -2147483648.0, 2147483647});
  CHECK(x.to<std::int64_t>()[3].item() == std::numeric_limits<std::int64_t>::max());
  check_values(make({-1, 256, nan}).to<std::uint8_t>(), {255, 0, 0});
  check_values(make({0, 0.5, nan}).to<bool>(), {0, 1, 1});
}

TEST_CASE("map runs a user's functor on the CPU") {
  const float offset = 0.5F;
  const auto x = counting<std::int32_t>({2, 2}).cpu().t();
  check_close(map(x, [=](std::int32_t value) { return static_cast<float>(value) + offset; }),
              tensor<float>({{0.5, 2.5}, {1.5, 3.5}}));
}

TEST_CASE("map from a file that nvcc did not compile refuses a GPU tensor", "[cuda]") {
  CHECK_ERROR(DeviceError, "make it a .cu file", map(make({1}), [](float x) { return x; }));
}

TEST_CASE("map refuses to drop a gradient in silence") {
  CHECK_ERROR(Error, "a functor has no gradient",
              map(ones({1}).requires_grad_(), [](float x) { return x; }));
}

}  // namespace devsel::test::unary_test
