#include <cstdint>
#include <string>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::matmul_test {

Case pair(const Shape& a, const Shape& b) { return {{{a, -1, 1}, {b, -1, 1}}}; }

Case layer(const Shape& x, std::int64_t outputs) {
  return {{{x, -1, 1}, {{outputs, x[-1]}, -1, 1}, {{outputs}}}};
}

TEST_CASE("matrix products agree with PyTorch", "[table]") {
  OpTable table{"ops/matmul/reference.txt"};
  const std::vector<Case> products{pair({5}, {5}),
                                   pair({3, 5}, {5}),
                                   pair({5}, {5, 2}),
                                   pair({1, 1}, {1, 1}),
                                   pair({3, 5}, {5, 7}),
                                   pair({2, 0}, {0, 3}),
                                   pair({0, 2}, {2, 3}),
                                   pair({33, 47}, {47, 19}),
                                   pair({2, 3, 4}, {4, 5}),
                                   pair({3, 4}, {2, 4, 5}),
                                   pair({4}, {2, 4, 3}),
                                   pair({2, 1, 3, 4}, {3, 4, 2}),
                                   pair({2, 1, 3, 2, 4}, {5, 3, 4, 2}),
                                   pair({0, 2, 3}, {1, 3, 2})};
  const std::vector<Case> layers{layer({4}, 3), layer({1, 9}, 1), layer({0, 4}, 3),
                                 layer({2, 3, 5}, 4), layer({21, 40}, 18)};

  table.add<Numbers>("a @ b", products, [](const auto& in) { return matmul(in.a, in.b); });
  table.add<Floats>("a.expand(3, 4) @ b", {pair({4}, {4, 2})},
                    [](const auto& in) { return matmul(in.a.expand({3, 4}), in.b); });
  table.add<Floats>("F.linear(a, b, c)", layers,
                    [](const auto& in) { return linear(in.a, in.b, in.c); });
  table.add<Floats>("F.linear(a, b)", layers, [](const auto& in) { return linear(in.a, in.b); });
  table.check();
}

TEST_CASE("a transposed operand is multiplied without a copy") {
  const auto a = counting({3, 2});
  std::vector<std::string> ops;
  set_placement_callback([&](const Placement& placement) { ops.emplace_back(placement.op); });
  const auto product = matmul(a.t(), a);
  set_placement_callback({});

  CHECK(ops == std::vector<std::string>{"matmul"});
  check_values(product, {20, 26, 26, 35});
}

TEST_CASE("operands that cannot be multiplied are named") {
  CHECK_ERROR(ShapeError, "matmul: shapes [2, 3] and [2, 3] cannot be multiplied (3 is not 2)",
              matmul(counting({2, 3}), counting({2, 3})));
  CHECK_ERROR(ShapeError, "batch dimensions", matmul(counting({2, 1, 1}), counting({3, 1, 1})));
  CHECK_ERROR(ShapeError, "scalar", matmul(make(1), counting({1})));
  CHECK_ERROR(ShapeError, "linear: an input of shape [3] does not fit a weight of shape [4, 2]",
              linear(counting({3}), counting({4, 2})));
  CHECK_ERROR(ShapeError, "bias of shape [2]",
              linear(counting({2}), counting({4, 2}), counting({2})));
}

}  // namespace devsel::test::matmul_test
