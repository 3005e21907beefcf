#include <limits>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::softmax_test {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double inf = std::numeric_limits<double>::infinity();

TEST_CASE("softmax agrees with PyTorch", "[table]") {
  OpTable table{"ops/softmax/reference.txt"};
  const std::vector<Case> cubes =
      each_of({{1, 1, 1}, {3, 5, 2}, {2, 3, 601}, {2, 601, 3}, {2, 0, 3}});

  table.add<Floats>("a.softmax(-1)", cubes, [](const auto& in) { return softmax(in.a, -1); });
  table.add<Floats>("a.softmax(1)", cubes, [](const auto& in) { return softmax(in.a, 1); });
  table.add<Floats>("a.log_softmax(-1)", cubes,
                    [](const auto& in) { return log_softmax(in.a, -1); });
  table.add<Floats>("a.log_softmax(0)", edge_cases(1),
                    [](const auto& in) { return log_softmax(in.a, 0); });
  table.add<Floats>("F.softmin(a, 1)", each_of({{3, 5, 2}}),
                    [](const auto& in) { return softmin(in.a, 1); });
  table.add<Floats>("a.logsumexp(1)", cubes, [](const auto& in) { return logsumexp(in.a, 1); });
  table.add<Floats>("a.logsumexp((0, -1), True)", cubes,
                    [](const auto& in) { return logsumexp(in.a, {0, -1}, true); });
  table.add<Floats>("a.logsumexp(0)", edge_cases(1),
                    [](const auto& in) { return logsumexp(in.a, 0); });
  table.check();
}

TEST_CASE("softmax handles extremes as PyTorch does") {
  check_values(softmax(make({{0, -inf}, {1e4, 0}, {-inf, -inf}, {inf, 0}, {nan, 0}}), 1),
               {1, 0, 1, 0, nan, nan, nan, nan, nan, nan});
  check_values(log_softmax(make({1e4, 0}), 0), {0, -1e4});
}

TEST_CASE("softmax names a bad dimension") {
  CHECK_ERROR(ShapeError, "softmax: dimension -3", softmax(counting({2, 3}), -3));
}

TEST_CASE("logsumexp takes huge terms, and gives masked ones no gradient") {
  const auto x = make({{1e30, 1e30}, {-inf, 2}, {-inf, -inf}}).requires_grad_();
  const auto totals = logsumexp(x, 1);
  totals.backward(make({1, 1, 1}));
  check_values(totals, {1e30, 2, -inf});
  check_values(x.grad(), {0.5, 0.5, 0, 1, 0, 0});
  check_values(logsumexp(make({{inf, 0}, {nan, 0}}), 1), {inf, nan});
  CHECK_ERROR(ShapeError, "logsumexp: dimension 2", logsumexp(x, 2));
  CHECK_ERROR(ShapeError, "softmin: dimension 2", softmin(x, 2));
}

}  // namespace devsel::test::softmax_test
