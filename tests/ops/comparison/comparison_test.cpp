#include <cstdint>
#include <limits>

#include "support/op_table.hpp"

namespace devsel::test::comparison_test {

constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float inf = std::numeric_limits<float>::infinity();

TEST_CASE("comparisons and choices agree with PyTorch", "[table]") {
  OpTable table{"ops/comparison/reference.txt"};
  std::vector<Case> pairs = edge_cases(2);
  pairs.push_back({{{{2, 1, 3}}, {{4, 1}}}});
  std::vector<Case> masked = pairs;
  for (Case& choice : masked) choice.mask = choice.values[0].shape;

  table.add<AllTypes>("a == b", pairs, [](const auto& in) { return in.a == in.b; });
  table.add<AllTypes>("a != b", pairs, [](const auto& in) { return in.a != in.b; });
  table.add<AllTypes>("a < b", pairs, [](const auto& in) { return in.a < in.b; });
  table.add<AllTypes>("a <= b", pairs, [](const auto& in) { return in.a <= in.b; });
  table.add<AllTypes>("a > b", pairs, [](const auto& in) { return in.a > in.b; });
  table.add<AllTypes>("a >= b", pairs, [](const auto& in) { return in.a >= in.b; });
  table.add<Bools>("a & b", pairs, [](const auto& in) { return in.a & in.b; });
  table.add<Bools>("a | b", pairs, [](const auto& in) { return in.a | in.b; });
  table.add<Bools>("a ^ b", pairs, [](const auto& in) { return in.a ^ in.b; });
  table.add<Bools>("~a", edge_cases(1), [](const auto& in) { return ~in.a; });
  table.add<Floats>("torch.isclose(a, b, 0.25, 0.5)", pairs,
                    [](const auto& in) { return isclose(in.a, in.b, 0.25, 0.5); });
  table.add<AllTypes>("torch.where(mask, a, b)", masked,
                      [](const auto& in) { return where(in.mask, in.a, in.b); });
  table.add<Floats>("a.masked_fill(mask, 1)", {{.values = {{{2}}}, .mask = Shape{2, 2}}},
                    [](const auto& in) { return masked_fill(in.a, in.mask, 1); });
  table.add<Floats>("a.masked_fill(mask, 7)", masked,
                    [](const auto& in) { return masked_fill(in.a, in.mask, 7); });
  table.add<AllTypes>("torch.maximum(a, b)", pairs,
                      [](const auto& in) { return maximum(in.a, in.b); });
  table.add<AllTypes>("torch.minimum(a, b)", pairs,
                      [](const auto& in) { return minimum(in.a, in.b); });
  table.add<Numbers>("a.clamp(1, 3)", edge_cases(1),
                     [](const auto& in) { return clamp(in.a, 1, 3); });
  table.add<Floats>("a.clamp(None, 1)", edge_cases(1),
                    [](const auto& in) { return clamp(in.a, std::nullopt, 1); });
  table.check();
}

TEST_CASE("NaN wins a maximum or a minimum and survives a clamp") {
  const auto a = make({nan, 1});
  const auto b = make({1, nan});
  check_values(maximum(a, b), {nan, nan});
  check_values(minimum(a, b), {nan, nan});
  check_values(clamp(a, 2, 3), {nan, 2});
  check_values(isnan(a), {1, 0});
}

TEST_CASE("a tie splits the gradient of a maximum") {
  const auto a = make({1, 2}).requires_grad_();
  sum(maximum(a, 1)).backward();
  check_values(a.grad(), {0.5, 1});
}

TEST_CASE("two scalars choose PyTorch's type") {
  const auto mask = make<bool>({true, false});
  check_close(where(mask, 1, 0), make<std::int64_t>({1, 0}));
  check_close(where(mask, 0.5, 0), make<float>({0.5, 0}));
}

TEST_CASE("allclose treats infinity and NaN as PyTorch does") {
  CHECK(allclose(make({1, inf}), make({1.000001, inf})));
  CHECK_FALSE(allclose(make({1}), make({1.001})));
  CHECK_FALSE(allclose(make({1}), make({inf})));
  CHECK_FALSE(allclose(make({nan}), make({nan})));
  CHECK(allclose(make({nan}), make({nan}), 0, 0, true));
}

TEST_CASE("equal needs the same shape as well as the same values") {
  CHECK(equal(make({1, 2}), make({1, 2})));
  CHECK_FALSE(equal(make({1, 2}), make({1, 3})));
  CHECK_FALSE(equal(make({1, 1}), make({1})));
}

TEST_CASE("a check of values throws its message unless every element passes") {
  const auto checked = [](const Tensor<float>& x) {
    detail::require_all(x > 0, "op: the values must be positive");
    return x.to_vector();
  };
  CHECK_NOTHROW(checked(make({1, 2})));
  CHECK_ERROR(Error, "op: the values must be positive", checked(make({1, 0})));
}

}  // namespace devsel::test::comparison_test
