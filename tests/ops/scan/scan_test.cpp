#include <cstdint>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::scan_test {

using Long = std::int64_t;

TEST_CASE("running sums agree with PyTorch", "[table]") {
  OpTable table{"ops/scan/reference.txt"};
  table.add<AllTypes>("a.cumsum(-1)", each_of({{}, {3, 0}, {3, 5}}),
                      [](const auto& in) { return cumsum(in.a, -1); });
  table.add<Floats>("a.cumsum(0)", each_of({{0, 3}, {4, 2, 3}, {1301, 3}}),
                    [](const auto& in) { return cumsum(in.a, 0); });
  table.add<AllTypes>("a.cumprod(-1)", each_of({{}, {3, 0}, {3, 5}}),
                      [](const auto& in) { return cumprod(in.a, -1); });
  table.add<Floats>("a.cumprod(0)", each_of({{0, 3}, {4, 2, 3}}),
                    [](const auto& in) { return cumprod(in.a, 0); });
  table.check();
}

TEST_CASE("a running sum keeps terms that a float total would lose") {
  check_values(cumsum(make({0x1p24, 1, 1, 1, 1, -0x1p24}), 0)[-1], {4});
}

TEST_CASE("a running sum of int32 does not overflow") {
  const auto sums = cumsum(make<std::int32_t>({INT32_MAX, INT32_MAX}), 0);
  CHECK(sums.to_vector() == std::vector<Long>{2147483647, 4294967294});
}

TEST_CASE("a running sum names a bad dimension") {
  const auto x = counting({2, 3});
  CHECK_ERROR(ShapeError, "cumsum: dimension -3", cumsum(x, -3));
}

TEST_CASE("a running product has the right gradient at zeros") {
  const auto x = make<double>({{2, 0, 3, 0, 4}, {1e-200, 1e-200, 1, 1, 1}}).requires_grad_();
  sum(cumprod(x, 1)).backward();
  check_values(x.grad(), {1, 8, 0, 0, 0, 1, 0, 0, 0, 0});
  CHECK_ERROR(ShapeError, "cumprod: dimension 2", cumprod(x, 2));
}

TEST_CASE("factors after a zero get no gradient, however large they are") {
  const auto x = make<double>({0, 1e300, 1e300, 1e300}).requires_grad_();
  sum(cumprod(x, 0)).backward();
  check_values(cumprod(x, 0), {0, 0, 0, 0});
  check_values(x.grad().slice(0, 1), {0, 0, 0});
}

}  // namespace devsel::test::scan_test
