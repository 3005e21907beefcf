#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::search_test {

TEST_CASE("searchsorted agrees with PyTorch", "[table]") {
  OpTable table{"ops/sort/search_reference.txt"};
  const std::vector<Case> cases{
      {{{{9}}, {{2, 7}}}}, {{{{2, 5}}, {{2, 8}}}}, {{{{0}}, {{3}}}}, {{{{4}}, {{}}}}};
  table.add<Numbers>("torch.searchsorted(a.sort().values, b)", cases,
                     [](const auto& in) { return searchsorted(sort(in.a).values, in.b); });
  table.add<Numbers>(
      "torch.bucketize(b, a.sort().values, right=True)", {cases[0]},
      [](const auto& in) { return bucketize(in.b, sort(in.a).values, {.right = true}); });
  table.check();
}

TEST_CASE("a search in rows that do not match is explained") {
  CHECK_ERROR(ShapeError, "of shape [2, 3] must be a vector, or match shape [3, 3]",
              searchsorted(counting({2, 3}), counting({3, 3})));
}

}  // namespace devsel::test::search_test
