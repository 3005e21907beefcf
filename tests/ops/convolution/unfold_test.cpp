#include "support/op_table.hpp"

namespace devsel::test::unfold_test {

TEST_CASE("unfold and fold agree with PyTorch", "[table]") {
  OpTable table{"ops/convolution/unfold_reference.txt"};
  const auto images = each_of({{2, 2, 4, 5}, {3, 3, 4}, {0, 2, 3, 3}});
  const FoldOptions options{.dilation = {2, 1}, .padding = {1, 2}, .stride = {1, 3}};

  table.add<Floats>("F.unfold(a, 2)", images, [](const auto& in) { return unfold(in.a, 2); });
  table.add<Floats>("F.unfold(a, (2, 3), (2, 1), (1, 2), (1, 3))", images,
                    [=](const auto& in) { return unfold(in.a, {2, 3}, options); });
  table.add<Floats>("F.fold(a, (3, 4), 2)", each_of({{2, 8, 6}, {4, 6}, {0, 4, 6}}),
                    [](const auto& in) { return fold(in.a, {3, 4}, 2); });
  table.add<Floats>("F.fold(a, (4, 5), (2, 3), (2, 1), (1, 2), (1, 3))", each_of({{1, 12, 12}}),
                    [=](const auto& in) { return fold(in.a, {4, 5}, {2, 3}, options); });
  table.check();
}

TEST_CASE("fold undoes unfold across several blocks of planes") {
  const auto x = counting({3, 5, 64, 48});
  check_close(fold(unfold(x, 4, {.stride = 4}), {64, 48}, 4, {.stride = 4}), x, Tolerance{});
}

TEST_CASE("an unfold or a fold that does not fit is explained") {
  CHECK_ERROR(ShapeError, "unfold: expected an input of shape", unfold(counting({3, 3}), 2));
  CHECK_ERROR(ShapeError, "unfold: a window of (4, 4) does not fit",
              unfold(counting({1, 3, 3}), 4));
  CHECK_ERROR(ShapeError, "fold: expected an input of shape [N, C * 4, L] or [C * 4, L]",
              fold(counting({5, 4}), 3, 2));
  CHECK_ERROR(ShapeError,
              "fold: output_size (3, 3) has 4 windows, but an input of shape [4, 5] has 5",
              fold(counting({4, 5}), 3, 2));
  CHECK_ERROR(ShapeError, "fold: kernel_size must be from 1", fold(counting({4, 4}), 3, 0));
}

}  // namespace devsel::test::unfold_test
