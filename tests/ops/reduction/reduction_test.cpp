#include <cstdint>
#include <limits>

#include "support/op_table.hpp"
#include "support/process.hpp"

namespace devsel::test::reduction_test {

constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float inf = std::numeric_limits<float>::infinity();

TEST_CASE("reductions agree with PyTorch", "[table]") {
  OpTable table{"ops/reduction/reference.txt"};
  const std::vector<Case> cubes{
      {{{{1, 1, 1}}}}, {{{{3, 5, 2}}}}, {{{{2, 3, 601}}}}, {{{{2, 601, 3}}}}};
  std::vector<Case> or_empty = cubes;
  or_empty.push_back({{{{2, 0, 3}}}});
  const std::vector<Case> any_size{{{{{}}}}, {{{{1}}}}, {{{{3, 5}}}}, {{{{40001}, -1, 4}}}};
  const std::vector<Case> short_rows{{{{{0}}}}, {{{{1}}}}, {{{{3, 5}, -1.5, 1.5}}}, {{{{300, 2}}}}};

  table.add<AllTypes>("a.sum()", any_size, [](const auto& in) { return sum(in.a); });
  table.add<AllTypes>("a.sum(1)", or_empty, [](const auto& in) { return sum(in.a, 1); });
  table.add<Floats>("a.sum((0, -1), True)", or_empty,
                    [](const auto& in) { return sum(in.a, {0, -1}, true); });
  table.add<Floats>("a.mean()", any_size, [](const auto& in) { return mean(in.a); });
  table.add<Floats>("a.mean(-1)", or_empty, [](const auto& in) { return mean(in.a, -1); });
  table.add<AllTypes>("a.prod(-1)", short_rows, [](const auto& in) { return prod(in.a, -1); });
  table.add<Floats>("a.var((1, 2), correction=0)", cubes,
                    [](const auto& in) { return var(in.a, {1, 2}, {.correction = 0}); });
  table.add<Floats>("a.std(1, keepdim=True)", {cubes[1], cubes[3]},
                    [](const auto& in) { return stddev(in.a, 1, {.keepdim = true}); });
  table.add<AllTypes>("a.max()", any_size, [](const auto& in) { return max(in.a); });
  table.add<AllTypes>("a.min()", any_size, [](const auto& in) { return min(in.a); });
  table.add<Numbers>("a.amax((0, 2))", cubes, [](const auto& in) { return amax(in.a, {0, 2}); });
  table.add<Numbers>("a.amin(1, True)", cubes, [](const auto& in) { return amin(in.a, 1, true); });
  table.add<AllTypes>("a.double().argmax()", any_size, [](const auto& in) { return argmax(in.a); });
  table.add<AllTypes>("a.double().argmin(1)", cubes,
                      [](const auto& in) { return argmin(in.a, 1); });
  table.add<Numbers>("a.argmax(-1, True)", cubes,
                     [](const auto& in) { return argmax(in.a, -1, true); });
  table.add<Bools>("a.any(1)", or_empty, [](const auto& in) { return any(in.a, 1); });
  table.add<Bools>("a.all(1)", or_empty, [](const auto& in) { return all(in.a, 1); });
  table.add<AllTypes>("a.count_nonzero(0)", edge_cases(1),
                      [](const auto& in) { return count_nonzero(in.a, 0); });
  table.check();
}

TEST_CASE("reducing nothing gives PyTorch's answers") {
  const auto none = zeros({0, 3}, device());
  check_values(sum(none), {0});
  check_values(mean(none), {nan});
  check_values(prod(none), {1});
  CHECK(argmax(none, 1).shape() == Shape{0});
  CHECK_ERROR(ShapeError, "argmax: shape [0, 3] has no elements", argmax(none, 0));
  CHECK_ERROR(ShapeError, "max: shape [0, 3] has no elements", max(none));
}

TEST_CASE("a bad dimension is named with the range that is allowed") {
  CHECK_ERROR(ShapeError, "sum: dimension 2 is out of range for shape [2, 3] (expected -2 to 1)",
              sum(counting({2, 3}), 2));
  CHECK_ERROR(ShapeError, "mean: [1, -1] names dimension 1 twice", mean(counting({2, 3}), {1, -1}));
}

TEST_CASE("NaN is the extreme and the first of equals wins") {
  const auto x = zeros({2000}, device());
  x[700].fill_(5);
  x[1900].fill_(5);
  CHECK(argmax(x).item() == 700);
  CHECK(argmin(x).item() == 0);

  x[1500].fill_(nan);
  x[1800].fill_(nan);
  check_values(max(x), {nan});
  check_values(min(x), {nan});
  CHECK(argmax(x).item() == 1500);
  CHECK(argmin(x).item() == 1500);
  CHECK(argmax(full({3}, -inf, device())).item() == 0);
}

TEST_CASE("ties share the gradient of max") {
  const auto x = make({3, 1, 3}).requires_grad_();
  max(x).backward();
  check_values(x.grad(), {0.5, 0, 0.5});
}

TEST_CASE("the gradient of prod is right where a factor is zero") {
  const auto x = make({{2, 0, 3}, {0, 0, 3}}).requires_grad_();
  sum(prod(x, 1)).backward();
  check_values(x.grad(), {0, 6, 0, 0, 0, 0});
}

TEST_CASE("a float sum does not stall where a float accumulator would") {
  const auto x = ones({70000, 2}, device());
  x[0].fill_(0x1p24F);
  CHECK(sum(x.select(1, 0)).item() == 0x1p24F + 69999);
  CHECK(sum(x, 0)[1].item() == 0x1p24F + 69999);
}

TEST_CASE("an integer sum widens to int64") {
  CHECK(sum(full<std::int32_t>({4}, 2'000'000'000, device())).item() == 8'000'000'000);
}

TEST_CASE("a sum does not depend on the number of threads") {
  const auto x = randn<double>({300000}, "cpu");
  const ThreadCount one{1};
  const double alone = sum(x).item();
  const ThreadCount three{3};
  CHECK(sum(x).item() == alone);
}

TEST_CASE("the deviation of a constant row has a gradient of zero") {
  const auto x = ones({2, 3}, device()).requires_grad_();
  sum(stddev(x, 1)).backward();
  check_close(x.grad(), zeros({2, 3}));
}

}  // namespace devsel::test::reduction_test
