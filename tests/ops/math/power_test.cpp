#include <cstdint>

#include "support/op_table.hpp"

namespace devsel::test::power_test {

TEST_CASE("powers agree with PyTorch", "[table]") {
  OpTable table{"ops/math/power_reference.txt"};
  table.add<Floats>("a ** b", edge_cases(2, 0.5, 2),
                    [](const auto& in) { return pow(in.a, in.b); });
  table.add<Floats>("a ** 2 + a ** 3", edge_cases(1, 0, 2),
                    [](const auto& in) { return pow(in.a, 2) + pow(in.a, 3); });
  table.add<Floats>("2 ** a", edge_cases(1), [](const auto& in) { return pow(2, in.a); });
  table.add<Floats>("a.reciprocal()", edge_cases(1, 1, 5),
                    [](const auto& in) { return reciprocal(in.a); });
  table.add<detail::TypeList<std::int32_t, std::int64_t, std::uint8_t>>(
      "a ** b", edge_cases(2, -3, 6), [](const auto& in) { return pow(in.a, in.b); });
  table.check();
}

TEST_CASE("integer powers are exact, and refuse a negative scalar exponent") {
  const auto x = make<std::int64_t>({3});
  CHECK(pow(x, 39).item() == 4'052'555'153'018'976'267);
  check_values(pow(2, x), {8});
  CHECK_ERROR(Error, "pow: an integer tensor cannot take the exponent -1", pow(x, -1));
}

}  // namespace devsel::test::power_test
