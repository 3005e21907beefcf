#include <limits>
#include <optional>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::clamp_test {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double inf = std::numeric_limits<double>::infinity();

TEST_CASE("clamps and replacements agree with PyTorch", "[table]") {
  OpTable table{"ops/comparison/clamp_reference.txt"};
  const std::vector<Case> real = each_of({{}, {0, 3}, {5, 15}});
  const std::vector<Case> bounded{Case{{Values{}, Values{}, Values{}}},
                                  {{{{5, 15}}, {{15}}, {{5, 1}}}}};
  const std::vector<Case> growing{{{{{3}}, {{4, 1}}}}};
  const std::vector<Case> masked{{.values = {{{5, 15}}}, .mask = Shape{15}}};

  table.add<Numbers>("a.clamp(b, c)", bounded,
                     [](const auto& in) { return clamp(in.a, in.b, in.c); });
  table.add<Floats>("a.clamp_min(b)", growing,
                    [](const auto& in) { return clamp_min(in.a, in.b); });
  table.add<Floats>("a.clamp(None, b)", growing,
                    [](const auto& in) { return clamp(in.a, std::nullopt, in.b); });
  table.add<Numbers>("a.clamp_max(2)", real, [](const auto& in) { return clamp_max(in.a, 2); });
  table.add<Numbers>("a.clone().clamp_(1, 3)", real,
                     [](const auto& in) { return clamp_(in.a.clone(), 1, 3); });
  table.add<Floats>("a.clone().clamp_(b, c)", bounded,
                    [](const auto& in) { return clamp_(in.a.clone(), in.b, in.c); });
  table.add<AllTypes>("a.clone().masked_fill_(mask, 1)", masked,
                      [](const auto& in) { return masked_fill_(in.a.clone(), in.mask, 1); });
  table.add<AllTypes>("torch.isinf(a)", real, [](const auto& in) { return isinf(in.a); });
  table.add<AllTypes>("torch.isfinite(a)", real, [](const auto& in) { return isfinite(in.a); });
  table.add<AllTypes>("torch.nan_to_num(a)", real, [](const auto& in) { return nan_to_num(in.a); });
  table.check();
}

TEST_CASE("an element that equals a bound keeps the gradient") {
  const auto x = make({0, 1, 2, 3}).requires_grad_();
  const auto low = make({1, 1, 1, 1}).requires_grad_();
  sum(clamp(x, low, 2)).backward();
  check_values(x.grad(), {0, 1, 1, 0});
  check_values(low.grad(), {1, 0, 0, 0});
}

TEST_CASE("an infinite lower bound gets the gradient if there is no upper one") {
  const auto low = make({inf, -inf}).requires_grad_();
  clamp_min(make({0, 0}), low).backward(make({2, 3}));
  check_values(low.grad(), {2, 0});
}

TEST_CASE("a bound may be absent in any form, but not both") {
  const auto x = make({0, 5});
  check_values(clamp(x, {}, make({1})), {0, 1});
  check_values(clamp(x, Tensor<float>{}, 1), {0, 1});
  check_values(clamp(x, std::optional<float>{1}, std::optional<float>{}), {1, 5});
  CHECK_ERROR(Error, "clamp: give at least one", clamp(x, std::nullopt));
}

TEST_CASE("clamp_ and masked_fill_ write through views, and change nothing if they fail") {
  const auto x = counting({2, 3});
  clamp_(x.select(1, 2), 3, 4);
  masked_fill_(x[1], make<bool>({true, false, false}), -inf);
  check_values(x, {0, 1, 3, -inf, 4, 4});

  CHECK_ERROR(ShapeError, "clamp_: shape [2, 2, 3]", clamp_(x, 9, counting({2, 2, 3})));
  CHECK_ERROR(ShapeError, "masked_fill_: shape [2, 3]", masked_fill_(x[0], x > 0, 9));
  check_values(x, {0, 1, 3, -inf, 4, 4});
}

TEST_CASE("backward notices that clamp_ changed a saved tensor") {
  const auto factor = make({1, 2});
  const auto total = sum(make({3, 4}).requires_grad_() * factor);
  clamp_(factor, 0, 1);
  CHECK_ERROR(Error, "changed in place", total.backward());
}

TEST_CASE("values that are not finite are found and replaced") {
  constexpr double highest = std::numeric_limits<float>::max();
  const auto x = make({nan, inf, -inf, highest}).requires_grad_();
  check_values(isinf(x), {0, 1, 1, 0});
  check_values(isfinite(x), {0, 0, 0, 1});
  check_values(nan_to_num(x), {0, highest, -highest, highest});

  const auto replaced = nan_to_num(x, {.nan = inf, .posinf = 2, .neginf = 3});
  replaced.backward(ones_like(x));
  check_values(replaced, {inf, 2, 3, highest});
  check_values(x.grad(), {0, 0, 0, 1});
}

}  // namespace devsel::test::clamp_test
