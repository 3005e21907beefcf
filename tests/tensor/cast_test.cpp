#include <cstdint>
#include <limits>

#include "support/op_table.hpp"

namespace devsel::test::cast_test {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double inf = std::numeric_limits<double>::infinity();

TEST_CASE("casts agree with PyTorch", "[table]") {
  OpTable table{"tensor/cast_reference.txt"};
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

TEST_CASE("a cast to an integer is defined for every float") {
  const auto x = make({-2.7, 2.7, nan, inf, -inf, 3e9});
  check_values(x.to<std::int32_t>(), {-2, 2, 0, 2147483647, -2147483648.0, 2147483647});
  CHECK(x.to<std::int64_t>()[3].item() == std::numeric_limits<std::int64_t>::max());
  check_values(make({-1, 256, nan}).to<std::uint8_t>(), {255, 0, 0});
  check_values(make({0, 0.5, nan}).to<bool>(), {0, 1, 1});
}

}  // namespace devsel::test::cast_test
