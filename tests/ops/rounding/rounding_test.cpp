#include <cstdint>
#include <limits>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::rounding_test {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double inf = std::numeric_limits<double>::infinity();

TEST_CASE("rounded quotients and decimals agree with PyTorch", "[table]") {
  OpTable table{"ops/rounding/reference.txt"};
  const std::vector<Case> real = each_of({{}, {0, 3}, {5, 15}});
  const std::vector<Case> divisions{Case{{Values{}, Values{{}, 1, 5}}},
                                    {{{{0, 3}}, {{3}, 1, 5}}},
                                    {{{{5, 15}, -20, 20}, {{15}, 1, 5}}}};

  table.add<Numbers>("torch.fmod(a, b)", divisions,
                     [](const auto& in) { return fmod(in.a, in.b); });
  table.add<Numbers>("torch.div(a, b, rounding_mode='trunc')", divisions,
                     [](const auto& in) { return div(in.a, in.b, RoundingMode::trunc); });
  table.add<Numbers>("torch.div(a, b, rounding_mode='floor')", divisions,
                     [](const auto& in) { return div(in.a, in.b, RoundingMode::floor); });
  table.add<Floats>("torch.div(torch.neg(a), b)", divisions,
                    [](const auto& in) { return div(neg(in.a), in.b); });
  table.add<Floats>("torch.frac(a)", real, [](const auto& in) { return frac(in.a); });
  table.add<Floats>("torch.round(a, decimals=1)", real,
                    [](const auto& in) { return round(in.a, 1); });
  table.add<Floats>("torch.round(a * 100, decimals=-1)", real,
                    [](const auto& in) { return round(in.a * 100, -1); });
  table.check();
}

TEST_CASE("truncating division of integers is exact and never traps") {
  const auto x = make<std::int64_t>({INT64_MIN, INT64_MAX, -7});
  CHECK(div(x, -1, RoundingMode::trunc).to_vector() ==
        std::vector<std::int64_t>{INT64_MIN, -INT64_MAX, 7});
  check_values(fmod(x, -1), {0, 0, 0});
  check_values(fmod(x, -2), {0, 1, -1});
  CHECK_ERROR(Error, "fmod: integer division by zero", fmod(x, 0).to_vector());
  for (const RoundingMode mode : {RoundingMode::trunc, RoundingMode::floor}) {
    CHECK_ERROR(Error, "div: integer division by zero", div(x, 0, mode).to_vector());
  }
}

TEST_CASE("rounding to decimals survives a scale that overflows") {
  const auto x = make({0, 1.5, 3e38, -inf, nan});
  check_values(round(x, 3), {0, 1.5, 3e38, -inf, nan});
  check_values(round(x, 400), {0, 1.5, 3e38, -inf, nan});
  check_values(round(x, -400), {0, 0, 0, -inf, nan});
  check_values(round(make({15, 25}), -1), {20, 20});
}

}  // namespace devsel::test::rounding_test
