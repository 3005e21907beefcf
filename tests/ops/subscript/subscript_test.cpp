#include <cstdint>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::subscript_test {

using Long = std::int64_t;

TEST_CASE("reading by index agrees with PyTorch", "[table]") {
  OpTable table{"ops/subscript/reference.txt"};
  const std::vector<Case> cases{{{{{3, 4, 5}}}, Values{{2, 4}, -3, 3}, Shape{3, 4}},
                                {{{{3, 4, 5}}}, Values{{0}, -3, 3}, Shape{3, 4}},
                                {{{{3, 4, 5}}}, Values{{}, -3, 3}, Shape{3, 4}}};

  table.add<AllTypes>("a[index]", cases, [](const auto& in) { return in.a[in.index]; });
  table.add<AllTypes>("a[mask]", cases, [](const auto& in) { return in.a[in.mask]; });
  table.add<Floats>("a[1:, None, ..., -1]", cases,
                    [](const auto& in) { return index(in.a, {Slice{1}, new_axis, ellipsis, -1}); });
  table.add<Floats>("a[..., 1:5:2, None, index.int()]", cases, [](const auto& in) {
    return index(in.a, {ellipsis, Slice{1, 5, 2}, new_axis, in.index.template to<std::int32_t>()});
  });
  table.add<Floats>("a[:, index, -index]", cases,
                    [](const auto& in) { return index(in.a, {Slice{}, in.index, -in.index}); });
  table.add<Floats>("a[index, :-1, index.unsqueeze(0)]", {cases[0], cases[1]}, [](const auto& in) {
    return index(in.a, {in.index, Slice{.stop = -1}, in.index.unsqueeze(0)});
  });
  table.add<Floats>("a[0, :, index]", cases,
                    [](const auto& in) { return index(in.a, {0, Slice{}, in.index}); });
  table.add<Floats>("a[mask, 2]", cases, [](const auto& in) { return index(in.a, {in.mask, 2}); });
  table.add<Floats>("a[:, mask[0, 0]]", cases,
                    [](const auto& in) { return index(in.a, {Slice{}, in.mask[0][0]}); });

  const std::vector<Case> masked{{{{{4}}, {{13}}}, {}, Shape{3, 4}},
                                 {{{{}}, {{2}}}, {}, Shape{}},
                                 {{{{0, 2}}, {{2}}}, {}, Shape{2}}};
  table.add<Floats>("a.masked_select(mask)", masked,
                    [](const auto& in) { return masked_select(in.a, in.mask); });
  table.add<Floats>("a.masked_scatter(mask, b)", masked,
                    [](const auto& in) { return masked_scatter(in.a, in.mask, in.b); });
  table.add<AllTypes>("a.nonzero()", each_of({{}, {0, 2}, {9}, {2, 3, 4}}),
                      [](const auto& in) { return nonzero(in.a); });
  table.add<Floats>("torch.stack(torch.where(a > 0))", each_of({{}, {3, 5}}),
                    [](const auto& in) { return stack(where(in.a > 0)); });
  table.check();
}

TEST_CASE("writing by index agrees with PyTorch", "[table]") {
  OpTable table{"ops/subscript/put_reference.txt"};
  const auto with_values = [](const Shape& shape, const Shape& index = {3}) {
    return Case{{{{3, 4, 5}}, {shape}}, Values{index, -3, 0}, Shape{3, 4}};
  };

  table.add<AllTypes>("a.index_put((index,), b)",
                      {with_values({}), with_values({3, 4, 5}), with_values({5}, {0})},
                      [](const auto& in) { return index_put(in.a, {in.index}, in.b); });
  table.add<AllTypes>(
      "a.index_put((index, index), b, True)", {with_values({}, {7}), with_values({7, 5}, {7})},
      [](const auto& in) { return index_put(in.a, {in.index, in.index}, in.b, true); });
  table.add<Floats>("a.index_put((mask,), b)", {with_values({}), with_values({5})},
                    [](const auto& in) { return index_put(in.a, {in.mask}, in.b); });
  table.add<Floats>("a.index_put((a > 0,), b)", {with_values({})},
                    [](const auto& in) { return index_put(in.a, {in.a > 0}, in.b); });
  table.add<Floats>("(lambda x: (x.__setitem__((index, slice(1, 3), index), b), x)[1])(a.clone())",
                    {with_values({1, 3, 2}), with_values({2})}, [](const auto& in) {
                      return index_put(in.a, {in.index, Slice{1, 3}, in.index}, in.b);
                    });
  table.add<Floats>("(lambda x: (x.__setitem__((..., 1), b), x)[1])(a.clone())", {with_values({4})},
                    [](const auto& in) { return index_put(in.a, {ellipsis, 1}, in.b); });
  table.check();
}

TEST_CASE("integers and slices give a view, and a tensor gives a copy") {
  const auto x = counting({2, 3});
  index(x, {ellipsis, 0}) += 10;
  index(x, {make<Long>({0})}).zero_();
  check_values(x, {10, 1, 2, 13, 4, 5});
  CHECK_ERROR(Error, "write index_put_(x, {index}, x[index] + y)", x[x > 4] += 1);
}

TEST_CASE("indices on the CPU index any device, and any element type can be written") {
  const auto x = zeros<Half>({3}, device());
  index_put_(x, {tensor<Long>({-1}, "cpu")}, 2);
  check_values(x[tensor<bool>({false, true, true}, "cpu")].to<float>(), {0, 2});
}

TEST_CASE("values that overlap their target are read first") {
  const auto x = counting({3});
  index_put_(x, {make<Long>({1, 2, 0})}, x);
  check_values(x, {2, 0, 1});
}

TEST_CASE("an index may be changed between forward and backward") {
  const auto x = counting({3}).requires_grad_();
  const auto places = make<Long>({2, 2});
  const auto y = x[places];
  places.zero_();
  sum(y).backward();
  check_values(x.grad(), {0, 0, 2});
}

TEST_CASE("a bad index is explained") {
  const auto x = counting({2, 3});
  CHECK_ERROR(ShapeError, "index: index -3 is out of range for size 2",
              x[make<Long>({0, -3})].to_vector());
  CHECK_ERROR(ShapeError, "there are 3 indices for shape [2, 3]", index(x, {0, 0, 0}));
  CHECK_ERROR(ShapeError, "only one ellipsis", index(x, {ellipsis, ellipsis}));
  CHECK_ERROR(ShapeError, "a mask of shape [3] does not match shape [2, 3]", x[x[0] > 0]);
  CHECK_ERROR(ShapeError, "shapes [2] and [3] do not broadcast",
              index(x, {make<Long>({0, 0}), make<Long>({0, 0, 0})}));
  CHECK_ERROR(ShapeError, "values of shape [2] do not broadcast to the selected shape [3]",
              index_put_(x, {0}, make({1, 2})));
  CHECK_ERROR(ShapeError, "selects 6 elements, but the source has 3",
              masked_scatter(x, x >= 0, x[0]));
}

}  // namespace devsel::test::subscript_test
