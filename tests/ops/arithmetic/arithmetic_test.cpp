#include <cstdint>
#include <limits>

#include "support/op_table.hpp"

namespace devsel::test::arithmetic_test {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double inf = std::numeric_limits<double>::infinity();

TEST_CASE("arithmetic agrees with PyTorch", "[table]") {
  OpTable table{"ops/arithmetic/reference.txt"};
  std::vector<Case> pairs = edge_cases(2);
  pairs.push_back({{{{2, 1, 3}}, {{4, 1}}}});
  pairs.push_back({{{{40, 3}}, {{3}}}});
  std::vector<Case> divisions = edge_cases(2);
  for (Case& division : divisions) division.values[1] = {division.values[1].shape, 1, 5};

  table.add<AllTypes>("a + b", pairs, [](const auto& in) { return in.a + in.b; });
  table.add<Numbers>("a - b", pairs, [](const auto& in) { return in.a - in.b; });
  table.add<AllTypes>("a * b", pairs, [](const auto& in) { return in.a * in.b; });
  table.add<Numbers>("a / b", divisions, [](const auto& in) { return in.a / in.b; });
  table.add<Numbers>("a % b", divisions, [](const auto& in) { return in.a % in.b; });
  table.add<Numbers>("a.detach() // b.detach()", divisions,
                     [](const auto& in) { return floor_divide(in.a, in.b); });
  table.add<Numbers>("-a", edge_cases(1), [](const auto& in) { return -in.a; });
  table.add<Numbers>("3 - a * 2", edge_cases(1), [](const auto& in) { return 3 - (in.a * 2); });
  table.add<Floats>("2 / a + a / 0.5", edge_cases(1, 1, 5),
                    [](const auto& in) { return (2 / in.a) + (in.a / 0.5); });
  table.add<Floats>("a % -1.5", edge_cases(1), [](const auto& in) { return in.a % -1.5; });
  table.add<Numbers>("a.clone().add_(b).mul_(b).sub_(1)", edge_cases(2),
                     [](const auto& in) { return in.a.clone().add_(in.b).mul_(in.b).sub_(1); });
  table.add<Floats>("a.clone().div_(b)", divisions,
                    [](const auto& in) { return in.a.clone().div_(in.b); });
  table.check();
}

TEST_CASE("integer division rounds as it does in Python") {
  const auto x = make<std::int32_t>({-7, 7});
  check_values(x / 2, {-3.5, 3.5});
  check_values(x / 0.5, {-14, 14});
  check_values(floor_divide(x, 2), {-4, 3});
  check_values(floor_divide(x, -2), {3, -4});
  check_values(x % 2, {1, 1});
  check_values(x % -2, {-1, -1});
  check_values(make<std::uint8_t>({128}) / 256, {0.5});
}

TEST_CASE("float floor division is not misled by a rounded quotient") {
  check_values(floor_divide(make<double>({1, -1, 1}), make<double>({0.1, 0.1, 0})), {9, -10, inf});
}

TEST_CASE("integer overflow wraps and never traps") {
  constexpr auto lowest = std::numeric_limits<std::int32_t>::min();
  const auto x = make<std::int32_t>({lowest});
  CHECK((x - 1).item() == std::numeric_limits<std::int32_t>::max());
  CHECK((-x).item() == lowest);
  CHECK(abs(x).item() == lowest);
  CHECK(floor_divide(x, -1).item() == lowest);
  CHECK((x % -1).item() == 0);
}

TEST_CASE("integer division by zero is an error that leaves the device usable") {
  const auto x = make<std::int64_t>({4, 5});
  CHECK_ERROR(Error, "floor_divide: integer division by zero", floor_divide(x, 0).to_vector());
  CHECK_ERROR(Error, "remainder: integer division by zero", (x % (x - 5)).to_vector());
  check_values(x % 2, {0, 1});
}

TEST_CASE("a scalar that does not fit the tensor's type is refused") {
  CHECK_ERROR(Error, "add: the scalar 300 does not fit in uint8", make<std::uint8_t>({1}) + 300);
  CHECK_ERROR(Error, "lt: the scalar -1 does not fit in uint8", make<std::uint8_t>({1}) < -1);

  // Converted and converted back, each of these has its old value.
  CHECK_ERROR(Error, "3000000000 does not fit in int32", make<std::int32_t>({1}) < 3'000'000'000U);
  CHECK_ERROR(Error, "does not fit in int64", make<std::int64_t>({SIZE_MAX}));
  CHECK_ERROR(Error, "-1 does not fit in uint8", make<std::uint8_t>({1}) + std::int8_t{-1});
}

TEST_CASE("a function's scalar argument is not wrapped to fit the tensor's type") {
  const auto x = make<std::uint8_t>({100});
  CHECK_ERROR(Error, "clamp: the scalar 300 does not fit in uint8", clamp(x, 0, 300));
  CHECK_ERROR(Error, "clamp: the scalar -1", clamp(x, -1));
  CHECK_ERROR(Error, "full: the scalar 256", full_like(x, 256));
  CHECK_ERROR(Error, "fill_: the scalar -1", x.fill_(-1));
  CHECK_ERROR(Error, "masked_fill: the scalar 256", masked_fill(x, x > 0, 256));
  CHECK_ERROR(Error, "index_add: the scalar 257", index_add(x, 0, make<std::int64_t>({0}), x, 257));
  check_values(clamp(x, 0, 255), {100});
}

TEST_CASE("shapes that do not broadcast are named") {
  CHECK_ERROR(ShapeError, "add: shapes [2, 3] and [4] do not broadcast",
              counting({2, 3}) + counting({4}));
  CHECK_ERROR(ShapeError, "add_: shape [2, 3] does not broadcast to the target's shape [3]",
              counting({3}) += counting({2, 3}));
}

TEST_CASE("a CPU tensor with no dimensions joins tensors on any device") {
  const auto scale = tensor<float>(3, "cpu").requires_grad_();
  const auto product = scale * make({1, 2});
  CHECK(product.device() == device());
  check_values(product, {3, 6});

  sum(product).backward();
  CHECK(scale.grad().device() == "cpu");
  check_values(scale.grad(), {3});
}

TEST_CASE("operands on different devices are refused by name", "[cuda]") {
  const auto here = counting({2, 2});
  const std::string devices = "operands are on different devices (" + device().str() + " and cpu)";
  CHECK_ERROR(DeviceError, "add: " + devices, here + here.cpu());
  CHECK_ERROR(DeviceError, "mul_: " + devices, here *= here.cpu());
  CHECK_ERROR(DeviceError, "matmul: " + devices, matmul(here, here.cpu()));
  CHECK_ERROR(DeviceError, "linear: " + devices, linear(here, here, here[0].cpu()));
  CHECK_ERROR(DeviceError, "equal: " + devices, equal(here, here.cpu()));
}

TEST_CASE("an update in place writes through a view") {
  const auto x = counting({2, 3});
  x.select(1, 1) += 10;
  x.select(1, 0) *= x.select(1, 2);
  check_values(x, {0, 11, 2, 15, 14, 5});
}

TEST_CASE("an update from overlapping memory is refused or right") {
  const auto x = counting({2, 3});
  CHECK_ERROR(Error, "share one place", x.expand({2, 2, 3}) += 1);

  x.slice(1, 1) += x.slice(1, 0, -1);
  check_values(x, {0, 1, 3, 3, 7, 9});

  const auto square = counting({2, 2});
  square += square.t();
  square += square;
  check_values(square, {0, 6, 6, 12});
}

TEST_CASE("NaN and infinity pass through arithmetic") {
  check_values(make({1, -1, 0}) / 0, {inf, -inf, nan});
  check_values(make({inf, nan}) * 0, {nan, nan});
}

}  // namespace devsel::test::arithmetic_test
