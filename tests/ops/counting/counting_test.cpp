#include <cstdint>

#include "support/op_table.hpp"

namespace devsel::test::counting_test {

using Long = std::int64_t;
using Longs = detail::TypeList<Long>;

Case labels(const Shape& shape, double bound) { return {{}, Values{shape, 0, bound}}; }

TEST_CASE("counting agrees with PyTorch", "[table]") {
  OpTable table{"ops/counting/reference.txt"};
  table.add<Longs>("F.one_hot(index)", {labels({}, 9), labels({2, 3}, 4)},
                   [](const auto& in) { return one_hot(in.index); });
  table.add<Longs>("F.one_hot(index, 6)", {labels({0}, 4), labels({5}, 4)},
                   [](const auto& in) { return one_hot(in.index, 6); });
  table.add<detail::TypeList<std::int32_t, Long, std::uint8_t>>(
      "torch.bincount(a, minlength=4)", {{{{{0}}}}, {{{{5}, 0, 2}}}, {{{{700}, 2, 9}}}},
      [](const auto& in) { return bincount(in.a, 4); });
  table.add<Floats>("torch.bincount(index, a)",
                    {{{{.shape = {300}, .differentiable = false}}, Values{{300}, 0, 7}}},
                    [](const auto& in) { return bincount(in.index, in.a); });
  table.check();
}

TEST_CASE("small weights are not lost beside a large one in bincount") {
  const auto weights = make({0x1p24, 1, 1, 1, 1});
  check_values(bincount(zeros<Long>({5}, device()), weights) - 0x1p24, {4});
}

TEST_CASE("what cannot be counted is named, and leaves the device usable") {
  CHECK_ERROR(ShapeError, "one_hot: index 2 is out of range for size 2",
              one_hot(make<Long>({2}), 2).to_vector());
  CHECK_ERROR(ShapeError, "one_hot: an empty index needs num_classes",
              one_hot(counting<Long>({0})));
  CHECK_ERROR(ShapeError, "bincount: there can be no bin for -4", bincount(make<Long>({1, -4})));
  CHECK_ERROR(ShapeError, "bincount: shape [2, 2]", bincount(counting<Long>({2, 2})));
  CHECK_ERROR(ShapeError, "bincount: minlength is -1", bincount(counting<Long>({2}), -1));
  CHECK_ERROR(ShapeError, "bincount: the weights have shape [3]",
              bincount(counting<Long>({2}), counting({3})));

  check_values(bincount(make<Long>({1, 1})), {0, 2});
}

}  // namespace devsel::test::counting_test
