#include <cstdint>
#include <limits>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::bitwise_test {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

using Integers = detail::TypeList<std::int32_t, std::int64_t, std::uint8_t>;
using WithBits = detail::Concat<Integers, Bools>;

TEST_CASE("bitwise and logical ops agree with PyTorch", "[table]") {
  OpTable table{"ops/bitwise/reference.txt"};
  const std::vector<Case> real = each_of({{}, {0, 3}, {5, 15}});
  const std::vector<Case> pairs{
      Case{{Values{}, Values{}}}, {{{{0, 3}}, {{3}}}}, {{{{2, 1, 23}}, {{3, 1}}}}};
  const std::vector<Case> shifts{{{{{5, 80}, -200, 200}, {{80}, -4, 76}}}};

  table.add<WithBits>("torch.bitwise_and(a, b)", pairs,
                      [](const auto& in) { return bitwise_and(in.a, in.b); });
  table.add<WithBits>("torch.bitwise_or(a, b)", pairs,
                      [](const auto& in) { return bitwise_or(in.a, in.b); });
  table.add<WithBits>("torch.bitwise_xor(a, b)", pairs,
                      [](const auto& in) { return bitwise_xor(in.a, in.b); });
  table.add<WithBits>("torch.bitwise_not(a)", real,
                      [](const auto& in) { return bitwise_not(in.a); });
  table.add<Integers>("(a & 6) | (5 ^ ~b)", pairs,
                      [](const auto& in) { return (in.a & 6) | (5 ^ ~in.b); });
  table.add<Bools>("a ^ True", real, [](const auto& in) { return in.a ^ true; });
  table.add<Integers>("(a << b) & 127", shifts,
                      [](const auto& in) { return bitwise_left_shift(in.a, in.b) & 127; });
  table.add<Integers>("a >> b", shifts,
                      [](const auto& in) { return bitwise_right_shift(in.a, in.b); });
  table.add<AllTypes>("torch.logical_and(a, b > 0)", pairs,
                      [](const auto& in) { return logical_and(in.a, in.b > 0); });
  table.add<AllTypes>("torch.logical_or(a, b > 0)", pairs,
                      [](const auto& in) { return logical_or(in.a, in.b > 0); });
  table.add<AllTypes>("torch.logical_xor(a, b > 0)", pairs,
                      [](const auto& in) { return logical_xor(in.a, in.b > 0); });
  table.add<AllTypes>("torch.logical_not(a)", real,
                      [](const auto& in) { return logical_not(in.a); });
  table.check();
}

TEST_CASE("a left shift wraps, and shifts out every bit if it goes too far") {
  CHECK(bitwise_left_shift(1, make<std::int64_t>({62, 63, 64, -1})).to_vector() ==
        std::vector<std::int64_t>{std::int64_t{1} << 62, INT64_MIN, 0, 0});
  check_values(bitwise_left_shift(make<std::uint8_t>({129}), 1), {2});
}

TEST_CASE("NaN counts as true, and a negative zero as false") {
  const auto x = make({nan, -0.0, 0.5});
  check_values(logical_not(x), {0, 1, 0});
  check_values(logical_and(x, make<std::int32_t>({256})), {1, 0, 1});
}

TEST_CASE("a bitwise op names what does not fit") {
  const auto x = make<std::uint8_t>({1, 2});
  CHECK_ERROR(Error, "bitwise_and: the scalar 256 does not fit in uint8", x & 256);
  CHECK_ERROR(ShapeError, "bitwise_or: shapes [2] and [3]", x | counting<std::uint8_t>({3}));
}

}  // namespace devsel::test::bitwise_test
