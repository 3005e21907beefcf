#include <limits>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::softmax_test {

constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float inf = std::numeric_limits<float>::infinity();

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

}  // namespace devsel::test::softmax_test
