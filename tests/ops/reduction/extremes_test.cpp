#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::extremes_test {

TEST_CASE("extremes along a dimension agree with PyTorch", "[table]") {
  OpTable table{"ops/reduction/extremes_reference.txt"};
  const std::vector<Case> filled = each_of({{3}, {9, 5}, {4, 3, 3}});

  table.add<Floats>("a.max(-1).values", each_of({{}, {0, 3}, {9, 5}}),
                    [](const auto& in) { return max(in.a, -1).values; });
  table.add<Numbers>("a.max(0).indices", filled,
                     [](const auto& in) { return max(in.a, 0).indices; });
  table.add<Floats>("a.min(0, True).values", filled,
                    [](const auto& in) { return min(in.a, 0, true).values; });
  table.check();
}

TEST_CASE("max along a dimension gives a tie's gradient to the first") {
  const auto x = make({{1, 5, 5}, {2, 2, 0}}).requires_grad_();
  const auto [values, indices] = max(x, 1);
  sum(values).backward();

  check_values(indices, {1, 0});
  check_values(x.grad(), {0, 1, 0, 1, 0, 0});
}

TEST_CASE("an empty dimension has no extreme") {
  CHECK_ERROR(ShapeError, "max: shape [2, 0] has no elements", max(counting({2, 0}), 1));
}

}  // namespace devsel::test::extremes_test
