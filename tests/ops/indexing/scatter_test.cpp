#include <cstdint>
#include <utility>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::scatter_test {

Case sent(const Shape& x, const Shape& source, const Shape& index, double bound) {
  return {{{x}, {source}}, Values{index, 0, bound}};
}

TEST_CASE("scattering agrees with PyTorch", "[table]") {
  OpTable table{"ops/indexing/scatter_reference.txt"};
  // In these no place is named twice.
  const std::vector<Case> apart{sent({}, {}, {}, 1), sent({7}, {5}, {5}, 5),
                                sent({3, 4}, {3, 2}, {3, 1}, 4)};
  const std::vector<Case> repeated{sent({}, {3}, {3}, 1), sent({4}, {9}, {9}, 3),
                                   sent({3, 4}, {3, 7}, {2, 6}, 3)};

  table.add<AllTypes>("a.scatter(-1, index, b[tuple(map(slice, index.shape))])", apart,
                      [](const auto& in) { return scatter(in.a, -1, in.index, in.b); });
  table.add<Floats>("a.scatter(0, index, 7)",
                    {{{{{4, 3}}}, Values{{2, 3}, 0, 4}}, {{{{4, 3}}}, Values{{0}}}},
                    [](const auto& in) { return scatter(in.a, 0, in.index, 7); });
  table.add<AllTypes>("a.scatter_add(-1, index, b[tuple(map(slice, index.shape))])", repeated,
                      [](const auto& in) { return scatter_add(in.a, -1, in.index, in.b); });

  using enum ScatterReduction;
  for (const auto& [name, reduction] :
       {std::pair{"sum", sum}, {"prod", prod}, {"mean", mean}, {"amax", amax}, {"amin", amin}}) {
    for (const bool self : {true, false}) {
      table.add<detail::TypeList<float, double, std::int32_t, std::int64_t>>(
          fmt::format("a.scatter_reduce(-1, index, b[tuple(map(slice, index.shape))], '{}', "
                      "include_self={})",
                      name, self ? "True" : "False"),
          repeated, [how = reduction, self](const auto& in) {
            return scatter_reduce(in.a, -1, in.index, in.b, how, {self});
          });
    }
  }
  table.check();
}

TEST_CASE("a scattered product has the right gradient at a zero") {
  const auto x = make({2, 3}).requires_grad_();
  const auto src = make({0, 5, 0, 0}).requires_grad_();
  sum(scatter_reduce(x, 0, make<std::int64_t>({0, 0, 1, 1}), src, ScatterReduction::prod))
      .backward();
  check_values(x.grad(), {0, 0});
  check_values(src.grad(), {10, 0, 0, 0});
}

TEST_CASE("the in-place forms of scatter write through a view") {
  const auto x = zeros({2, 3}, device());
  const auto index = make<std::int64_t>({2});
  scatter_add_(scatter_(x[1], 0, index, 4), 0, index, make({1}));
  check_values(x, {0, 0, 0, 0, 0, 5});
}

TEST_CASE("a scatter that does not fit is explained") {
  const auto x = counting({2, 3});
  const auto index = zeros<std::int64_t>({3, 1}, device());
  CHECK_ERROR(ShapeError, "scatter: an index of shape [3, 1] must fit in the source's shape [2, 3]",
              scatter(x, 0, index, x));
  CHECK_ERROR(ShapeError, "scatter: index 2 is out of range for size 2",
              scatter(x, 0, index + 2, 1).to_vector());
}

}  // namespace devsel::test::scatter_test
