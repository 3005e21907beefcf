#include <limits>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::distance_test {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double inf = std::numeric_limits<double>::infinity();

TEST_CASE("distances between all pairs agree with PyTorch", "[table]") {
  OpTable table{"ops/distance/reference.txt"};
  const std::vector<Case> few{
      {{{{3, 11}}, {{4, 11}}}}, {{{{2, 1, 3, 2}}, {{3, 2, 2}}}}, {{{{0, 2}}, {{3, 2}}}}};
  const std::vector<Case> many{{{{{2, 17, 2}}, {{19, 2}}}}, {{{{16, 19}}, {{18, 19}}}}};

  table.add<Floats>("torch.cdist(a, b, 0)", few,
                    [](const auto& in) { return cdist(in.a, in.b, 0); });
  table.add<Floats>("torch.cdist(a, b, 1)", few,
                    [](const auto& in) { return cdist(in.a, in.b, 1); });
  table.add<Floats>("torch.cdist(a, b, 2)", few,
                    [](const auto& in) { return cdist(in.a, in.b, 2); });
  table.add<Floats>("torch.cdist(a, b, 3)", few,
                    [](const auto& in) { return cdist(in.a, in.b, 3); });
  // Evenly spaced inputs would tie for the widest gap.
  table.add<Floats>("torch.cdist(a, b.sin(), torch.inf)", few,
                    [](const auto& in) { return cdist(in.a, sin(in.b), inf); });
  table.add<Floats>("torch.cdist(a, b, 0.5) / 100", few,
                    [](const auto& in) { return cdist(in.a, in.b, 0.5) / 100; });
  table.add<Floats>("torch.cdist(a, b)", many, [](const auto& in) { return cdist(in.a, in.b); });
  table.add<Floats>("F.pdist(a)", each_of({{1, 3}, {5, 3}, {17, 2}}),
                    [](const auto& in) { return pdist(in.a); });
  table.add<Floats>("F.pdist(a, 1)", each_of({{5, 3}}),
                    [](const auto& in) { return pdist(in.a, 1); });
  table.check();
}

TEST_CASE("near and identical points among distant ones get accurate distances and gradients") {
  const auto spread = sin(counting({20, 20})) * 1000;
  const auto a = spread.clone().requires_grad_();
  const auto b = cat({spread.slice(0, 0, 10), spread.slice(0, 10) + 0.001}).requires_grad_();
  const auto wide_a = a.detach().to<double>().requires_grad_();
  const auto wide_b = b.detach().to<double>().requires_grad_();

  const auto distances = cdist(a, b);
  const auto expected = norm(wide_a.unsqueeze(1) - wide_b, 2, -1);
  sum(distances).backward();
  sum(expected).backward();
  check_close(values_of(distances), values_of(expected), {2e-6, 0});
  check_values(a.grad(), values_of(wide_a.grad()));
  check_values(b.grad(), values_of(wide_b.grad()));
}

TEMPLATE_TEST_CASE("distances are right where their squares overflow or underflow", "", float,
                   double) {
  using T = TestType;
  const double size = sizeof(T) == 4 ? GENERATE(1e30, 1e-30) : GENERATE(1e200, 1e-200);
  const auto steps = counting<T>({16, 1});
  const auto points = (steps * make<T>({3, 4}) * size).requires_grad_();

  const auto distances = cdist(points, points);
  distances[0][15].backward();
  check_values(distances[0] / size, values_of(steps * 5));
  check_values(points.grad()[15], {0.6, 0.8});
}

TEST_CASE("a point that is not finite spoils only its own distances") {
  const auto a = counting({16, 1}).requires_grad_();
  const auto b = counting({17, 1});
  b[0].fill_(inf);
  b[1].fill_(nan);

  const auto distances = cdist(a, b);
  sum(distances.select(1, 16)).backward();
  check_values(distances[0].slice(0, 0, 4), {inf, nan, 2, 3});
  check_close(a.grad(), full_like(a, -1));
}

TEST_CASE("points with no features are no distance apart") {
  check_close(cdist(counting({16, 0}), counting({16, 0})), zeros({16, 16}));
  CHECK(pdist(counting({0, 2})).shape() == Shape{0});
}

TEST_CASE("distances need no values on the meta device") {
  const auto points = empty({2, 40, 3}, "meta");
  CHECK(cdist(points, points[0]).shape() == Shape{2, 40, 40});
  CHECK(pdist(points[0]).shape() == Shape{780});
}

TEST_CASE("cdist and pdist name a bad option or shape") {
  const auto x = counting({2, 3});
  CHECK_ERROR(Error, "cdist: p must be at least 0, but it is -1", cdist(x, x, -1));
  CHECK_ERROR(Error, "pdist: p must be at least 0", pdist(x, nan));
  CHECK_ERROR(ShapeError, "cdist: shapes [2, 3] and [3, 2]", cdist(x, x.t()));
  CHECK_ERROR(ShapeError, "cdist: shapes [3] and [2, 3]", cdist(x[0], x));
  CHECK_ERROR(ShapeError, "pdist: shape [3] is not a matrix", pdist(x[0]));
}

}  // namespace devsel::test::distance_test
