#include <cstdint>
#include <string>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::indexing_test {

using Long = std::int64_t;

/// One input, and an index whose values lie below `bound`.
Case indexed(const Shape& x, const Shape& index, double bound) {
  return {{{x}}, Values{index, 0, bound}};
}

Case added(const Shape& x, const Shape& source, std::int64_t count, double bound) {
  return {{{x}, {source}}, Values{{count}, 0, bound}};
}

TEST_CASE("indexing agrees with PyTorch", "[table]") {
  OpTable table{"ops/indexing/reference.txt"};
  table.add<AllTypes>(
      "torch.index_select(a, 0, index)",
      {indexed({}, {1}, 1), indexed({5}, {9}, 5), indexed({4, 3}, {}, 4), indexed({4, 3}, {0}, 4),
       indexed({4, 0}, {2}, 4), indexed({6, 2, 37}, {9}, 6)},
      [](const auto& in) { return index_select(in.a, 0, in.index); });
  table.add<Floats>("torch.index_select(a, 1, index)",
                    {indexed({3, 4}, {6}, 4), indexed({2, 3, 4}, {5}, 3), indexed({2, 1}, {3}, 1)},
                    [](const auto& in) { return index_select(in.a, 1, in.index); });

  table.add<AllTypes>(
      "torch.gather(a, -1, index)",
      {indexed({}, {}, 1), indexed({}, {3}, 1), indexed({4}, {}, 4), indexed({5}, {7}, 5),
       indexed({3, 4}, {2, 6}, 4), indexed({3, 4}, {3, 0}, 4), indexed({9, 40}, {9, 33}, 40)},
      [](const auto& in) { return gather(in.a, -1, in.index); });
  table.add<Floats>("torch.gather(a, 1, index)", {indexed({2, 3, 4}, {2, 5, 3}, 3)},
                    [](const auto& in) { return gather(in.a, 1, in.index); });

  table.add<AllTypes>("torch.index_add(a, 0, index, b)",
                      {added({}, {}, 1, 1), added({4}, {9}, 9, 4), added({3, 2}, {0, 2}, 0, 3),
                       added({5, 37}, {8, 37}, 8, 5)},
                      [](const auto& in) { return index_add(in.a, 0, in.index, in.b); });
  table.add<Floats>("torch.index_add(a, 1, index, b, alpha=-2)",
                    {added({2, 3, 2}, {2, 5, 2}, 5, 3)},
                    [](const auto& in) { return index_add(in.a, 1, in.index, in.b, -2); });

  const std::vector<Case> lookups{indexed({5, 3}, {}, 5), indexed({5, 3}, {0}, 5),
                                  indexed({5, 3}, {2, 6}, 5)};
  table.add<Floats>("F.embedding(index, a)", lookups,
                    [](const auto& in) { return embedding(in.index, in.a); });

  // The padding row's gradient is not its derivative, so finite differences in double do not apply.
  table.add<detail::TypeList<float>>("F.embedding(index, a, -2)", lookups,
                                     [](const auto& in) { return embedding(in.index, in.a, -2); });
  table.check();
}

TEST_CASE("selecting from a strided tensor does not copy it first") {
  const auto x = counting({3, 4}).t();
  const auto index = make<Long>({3, 1});
  std::vector<std::string> ops;
  set_placement_callback([&](const Placement& placement) { ops.emplace_back(placement.op); });
  const auto rows = index_select(x, 0, index);
  set_placement_callback({});

  CHECK(ops == std::vector<std::string>{"index_select"});
  check_values(rows, {3, 7, 11, 1, 5, 9});
}

TEST_CASE("a selection that threads share has every row in place") {
  constexpr Long rows = 67;
  constexpr Long columns = 1001;
  const auto reversed = arange<Long>(rows - 1, -1, -1, device());

  std::vector<double> expected;
  for (Long row = rows - 1; row >= 0; --row) {
    for (Long i = 0; i < columns; ++i) expected.push_back(static_cast<double>((row * columns) + i));
  }
  check_values(index_select(counting({rows, columns}), 0, reversed), expected);
}

TEST_CASE("index_add leaves its input unchanged") {
  const auto x = counting({3});
  check_values(index_add(x, 0, make<Long>({2, 2}), make({10, 20})), {0, 1, 32});
  check_values(x, {0, 1, 2});
}

TEST_CASE("a bad index is an error that leaves the device usable") {
  const auto x = counting({3, 2});
  CHECK_ERROR(ShapeError, "index_select: index 3 is out of range for size 3",
              sum(index_select(x, 0, make<Long>({0, 3}))).item());
  CHECK_ERROR(ShapeError, "index_select: index 0 is out of range for size 0",
              index_select(counting({0}), 0, make<Long>({0})).to_vector());
  CHECK_ERROR(ShapeError, "gather: index -1 is out of range for size 2",
              gather(x, 1, make<Long>({{0, -1}})).to_vector());
  CHECK_ERROR(ShapeError, "index_add: index 9223372036854775807 is out of range for size 3",
              index_add(x, 0, make<Long>({INT64_MAX}), counting({1, 2})).to_vector());
  CHECK_ERROR(ShapeError, "index_add: every index is out of range for size 0",
              index_add(counting({0}), 0, make<Long>({0}), counting({1})));
  CHECK_ERROR(ShapeError, "embedding: index 7 is out of range for size 3",
              embedding(make<Long>({7}), x).to_vector());

  check_values(index_select(x, 0, make<Long>({2})), {4, 5});
}

TEST_CASE("an index of the wrong shape is named") {
  const auto x = counting({3, 2});
  CHECK_ERROR(ShapeError, "index_select: the index must have one dimension, but has shape [1, 1]",
              index_select(x, 0, counting<Long>({1, 1})));
  CHECK_ERROR(ShapeError, "index_select: dimension 2", index_select(x, 2, make<Long>({0})));
  CHECK_ERROR(ShapeError, "gather: an index of shape [1] does not fit in shape [3, 2]",
              gather(x, 0, make<Long>({0})));
  CHECK_ERROR(ShapeError, "gather: an index of shape [1, 3]",
              gather(x, 0, zeros<Long>({1, 3}, device())));
  CHECK_ERROR(ShapeError, "need a source of shape [2, 2], not [3, 2]",
              index_add(x, 0, make<Long>({0, 1}), x));
  CHECK_ERROR(ShapeError, "embedding: the weight must be a matrix",
              embedding(make<Long>({0}), counting({3})));
  CHECK_ERROR(ShapeError, "embedding: padding_idx 3 is out of range for 3 rows",
              embedding(make<Long>({0}), x, 3));
}

TEST_CASE("backward refuses an index that has been changed") {
  const auto x = make({1, 2}).requires_grad_();
  const auto index = make<Long>({0, 0});
  const auto total = sum(index_select(x, 0, index));
  index.fill_(1);
  CHECK_ERROR(Error, "backward of index_select", total.backward());
}

TEST_CASE("an index must be on its tensor's device", "[cuda]") {
  CHECK_ERROR(DeviceError, "index_select: operands are on different devices",
              index_select(counting({3}), 0, make<Long>({0}).cpu()));
}

}  // namespace devsel::test::indexing_test
