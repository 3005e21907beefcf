#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::ternary_test {

TEST_CASE("ops on three operands agree with PyTorch", "[table]") {
  OpTable table{"ops/ternary/reference.txt"};
  const std::vector<Case> alike{Case{{Values{}, Values{}, Values{{}, 1, 2}}},
                                {{{{0, 3}}, {{3}}, {{1}}}},
                                {{{{5, 15}}, {{5, 1}}, {{15}, 0.2, 1.5}}}};
  const std::vector<Case> growing{{{{{3}}, {{2, 1}}, {{4, 1, 1}, 0.2, 1.5}}}};

  table.add<Floats>("a.lerp(b, c)", growing, [](const auto& in) { return lerp(in.a, in.b, in.c); });
  table.add<Floats>("a.lerp(b, 0.25)", alike,
                    [](const auto& in) { return lerp(in.a, in.b, 0.25); });
  table.add<Numbers>("a.addcmul(b, c, value=2)", growing,
                     [](const auto& in) { return addcmul(in.a, in.b, in.c, 2); });
  table.add<Floats>("a.addcdiv(b, c)", growing,
                    [](const auto& in) { return addcdiv(in.a, in.b, in.c); });
  table.add<Floats>("a.clone().lerp_(b, c)", alike,
                    [](const auto& in) { return lerp_(in.a.clone(), in.b, in.c); });
  table.add<Floats>("a.clone().addcmul_(b, c, value=0.5)", alike,
                    [](const auto& in) { return addcmul_(in.a.clone(), in.b, in.c, 0.5); });
  table.add<Floats>("a.clone().addcdiv_(b, c, value=-0.5)", alike,
                    [](const auto& in) { return addcdiv_(in.a.clone(), in.b, in.c, -0.5); });
  table.check();
}

TEST_CASE("lerp gives its ends exactly") {
  CHECK(lerp(make({1e8, 1}), make({1, 1e8}), make({1, 0})).to_vector() == std::vector<float>{1, 1});
}

TEST_CASE("a parameter is updated in place only without autograd") {
  const auto x = make({1, 2}).requires_grad_();
  const auto step = make({4, 8});
  CHECK_ERROR(Error, "lerp_: a leaf that requires grad", lerp_(x, step, 0.5));

  const NoGrad no_grad;
  CHECK(lerp_(x, step, 0.5).data_ptr() == x.data_ptr());
  check_values(x, {2.5, 5});
  check_values(addcmul_(x, step, step, -0.25), {-1.5, -11});
  check_values(addcdiv_(x, step, make({2, 8})), {0.5, -10});
  CHECK_ERROR(ShapeError, "addcmul_: shape [2, 2] does not broadcast to the target's shape [2]",
              addcmul_(x, step, counting({2, 2})));
}

TEST_CASE("an operand may be the target of an update, or overlap it") {
  const auto x = make({2, 3}).requires_grad_();
  const auto y = x.clone();
  sum(addcmul_(y, y, y)).backward();
  check_values(y, {6, 12});
  check_values(x.grad(), {5, 7});

  const auto row = counting({4});
  lerp_(row.slice(0, 1), row.slice(0, 0, -1), 1);
  check_values(row, {0, 0, 1, 2});
}

}  // namespace devsel::test::ternary_test
