#include <cstdint>
#include <limits>

#include "support/op_table.hpp"

namespace devsel::test::pooling_ranks_test {

TEST_CASE("pooling of each rank agrees with PyTorch", "[table]") {
  OpTable table{"ops/pooling/ranks_reference.txt"};
  const auto sequences = each_of({{2, 2, 9}, {3, 40}, {0, 2, 6}});
  const auto images = each_of({{2, 2, 5, 4}, {1, 4, 5}});
  const auto volumes = each_of({{2, 2, 4, 3, 4}, {1, 5, 4, 3}, {0, 1, 4, 3, 3}});
  const MaxPool1dOptions along{.stride = 2, .padding = 1, .dilation = 2, .ceil_mode = true};
  const MaxPool3dOptions through{
      .stride = {2, 1, 3}, .padding = {1, 0, 1}, .dilation = {2, 1, 1}, .ceil_mode = true};

  table.add<Floats>("F.max_pool1d(a, 2)", sequences,
                    [=](const auto& in) { return max_pool1d(in.a, 2); });
  table.add<Floats>(
      "F.max_pool1d_with_indices(a, 3, 2, 1, 2, True)[1]", sequences,
      [=](const auto& in) { return max_pool1d_with_indices(in.a, 3, along).indices; });
  table.add<Floats>("F.max_pool2d_with_indices(a, (3, 2))[1]", images,
                    [=](const auto& in) { return max_pool2d_with_indices(in.a, {3, 2}).indices; });
  table.add<Floats>("F.max_pool3d(a, 2)", volumes,
                    [=](const auto& in) { return max_pool3d(in.a, 2); });
  table.add<Floats>(
      "F.max_pool3d_with_indices(a, (3, 2, 2), (2, 1, 3), (1, 0, 1), (2, 1, 1), True)[0]", volumes,
      [=](const auto& in) { return max_pool3d_with_indices(in.a, {3, 2, 2}, through).values; });
  table.add<Floats>(
      "F.max_pool3d_with_indices(a, (3, 2, 2), (2, 1, 3), (1, 0, 1), (2, 1, 1), True)[1]", volumes,
      [=](const auto& in) { return max_pool3d_with_indices(in.a, {3, 2, 2}, through).indices; });
  table.add<Floats>("F.adaptive_max_pool1d(a, 4)", sequences,
                    [=](const auto& in) { return adaptive_max_pool1d(in.a, 4); });
  table.add<Floats>("F.adaptive_max_pool1d_with_indices(a, 4)[1]", sequences, [=](const auto& in) {
    return adaptive_max_pool1d_with_indices(in.a, 4).indices;
  });
  table.add<Floats>("F.adaptive_max_pool2d(a, (3, 7))", images,
                    [=](const auto& in) { return adaptive_max_pool2d(in.a, {3, 7}); });
  table.add<Floats>(
      "F.adaptive_max_pool2d_with_indices(a, (3, 7))[1]", images,
      [=](const auto& in) { return adaptive_max_pool2d_with_indices(in.a, {3, 7}).indices; });
  table.add<Floats>("F.adaptive_max_pool3d(a, (3, 2, 4))", volumes,
                    [=](const auto& in) { return adaptive_max_pool3d(in.a, {3, 2, 4}); });
  table.add<Floats>(
      "F.adaptive_max_pool3d_with_indices(a, (3, 2, 4))[1]", volumes,
      [=](const auto& in) { return adaptive_max_pool3d_with_indices(in.a, {3, 2, 4}).indices; });

  table.add<Floats>("F.avg_pool1d(a, 3, 2, 1, True, False)", sequences, [=](const auto& in) {
    return avg_pool1d(in.a, 3,
                      {.stride = 2, .padding = 1, .ceil_mode = true, .count_include_pad = false});
  });
  table.add<Floats>("F.avg_pool3d(a, (3, 2, 2), 2, 1, True)", volumes, [=](const auto& in) {
    return avg_pool3d(in.a, {3, 2, 2}, {.stride = 2, .padding = 1, .ceil_mode = true});
  });
  table.add<Floats>("F.avg_pool3d(a, 2, 1, 1, False, False)", volumes, [=](const auto& in) {
    return avg_pool3d(in.a, 2, {.stride = 1, .padding = 1, .count_include_pad = false});
  });
  table.add<Floats>("F.avg_pool3d(a, 2, divisor_override=3)", volumes,
                    [=](const auto& in) { return avg_pool3d(in.a, 2, {.divisor_override = 3}); });
  for (const Size1d size : {1, 4}) {
    table.add<Floats>(fmt::format("F.adaptive_avg_pool1d(a, {})", size), sequences,
                      [=](const auto& in) { return adaptive_avg_pool1d(in.a, size); });
  }
  for (const Size3d size : {Size3d{1}, Size3d{3, 2, 4}}) {
    table.add<Floats>(fmt::format("F.adaptive_avg_pool3d(a, {})", size), volumes,
                      [=](const auto& in) { return adaptive_avg_pool3d(in.a, size); });
  }

  table.add<Floats>("F.max_unpool1d(*F.max_pool1d_with_indices(a, 2), 2)", sequences,
                    [](const auto& in) {
                      const auto [values, indices] = max_pool1d_with_indices(in.a, 2);
                      return max_unpool1d(values, indices, 2);
                    });
  table.add<Floats>("F.max_unpool2d(*F.max_pool2d_with_indices(a, 2), 2, output_size=a.shape[-2:])",
                    images, [](const auto& in) {
                      const auto [values, indices] = max_pool2d_with_indices(in.a, 2);
                      return max_unpool2d(values, indices, 2, {.output_size = in.a.shape()});
                    });
  table.add<Floats>(
      "F.max_unpool3d(*F.max_pool3d_with_indices(a, 2, padding=1), 2, 2, 1, (4, 3, 4))",
      {volumes[0]}, [](const auto& in) {
        const auto [values, indices] = max_pool3d_with_indices(in.a, 2, {.padding = 1});
        return max_unpool3d(values, indices, 2, {.padding = 1, .output_size = {4, 3, 4}});
      });
  table.check();
}

TEST_CASE("in a volume, the last NaN wins, or else the first greatest element") {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const auto x = make({{1, 5, 5, 5}, {1, nan, nan, 9}}).view({2, 2, 1, 2});
  check_values(max_pool3d_with_indices(x, {2, 1, 2}).indices, {1, 2});
  check_values(adaptive_max_pool3d_with_indices(x, 1).indices, {1, 2});
}

TEST_CASE("a window of a volume whose every tap is padding has index -1") {
  const auto x = counting({1, 1, 1, 1});
  const auto in_depth =
      max_pool3d_with_indices(x, {2, 1, 1}, {.padding = {1, 0, 0}, .dilation = 2});
  const auto in_width =
      max_pool3d_with_indices(x, {1, 1, 2}, {.padding = {0, 0, 1}, .dilation = 2});
  check_values(in_depth.indices, {-1});
  check_values(in_width.indices, {-1});
}

TEST_CASE("adaptive pooling to a size of 0 gives an empty result and a zero gradient") {
  const auto x = counting({1, 2, 1, 2}).requires_grad_();
  for (const Size3d size : {Size3d{0, 1, 1}, Size3d{1, 0, 2}}) {
    const auto y = adaptive_avg_pool3d(x, size) + adaptive_max_pool3d_with_indices(x, size).values;
    CHECK(y.shape() == Shape{1, size.depth, size.height, size.width});
    sum(y).backward();
    check_values(x.grad(), {0, 0, 0, 0});
  }
}

TEST_CASE("unpooling does not add up the elements of a repeated index") {
  const auto x = make({{2, 2, 3}}).requires_grad_();
  const auto y = max_unpool1d(x, make<std::int64_t>({{1, 1, 3}}), 2, {.stride = 1});
  y.backward(counting({1, 4}));
  check_values(y, {0, 2, 0, 3});
  check_values(x.grad(), {1, 1, 3});
}

TEST_CASE("changing a max pooling's indices before backward is an error") {
  const auto pooled = max_pool1d_with_indices(counting({1, 4}).requires_grad_(), 2);
  pooled.indices.fill_(99);
  CHECK_ERROR(Error, "backward of max_pool1d", sum(pooled.values).backward());
}

TEST_CASE("pooling and unpooling of each rank explain what does not fit") {
  const auto x = counting({1, 2});
  const auto indices = make<std::int64_t>({{0, 4}});

  CHECK_ERROR(ShapeError, "max_pool3d: expected an input of shape [N, C, D, H, W] or [C, D, H, W]",
              max_pool3d(x, 1));
  CHECK_ERROR(ShapeError, "avg_pool1d: a window of (3,) does not fit", avg_pool1d(x, 3));
  CHECK_ERROR(ShapeError, "adaptive_max_pool1d: an input of shape [1, 0] has no length",
              adaptive_max_pool1d(counting({1, 0}), 1));
  CHECK_ERROR(ShapeError, "max_unpool1d: index 4", max_unpool1d(x, indices, 2).to_vector());
  CHECK_ERROR(ShapeError, "indices of shape [2] do not fit", max_unpool1d(x, indices[0], 2));
  CHECK_ERROR(ShapeError, "output_size (6,) must differ from (4,) by less than the stride, (2,)",
              max_unpool1d(x, indices, 2, {.output_size = {6}}));
  CHECK_ERROR(ShapeError, "output_size must have from 1 to 3 entries",
              max_unpool1d(x, indices, 2, {.output_size = {1, 1, 1, 4}}));
}

}  // namespace devsel::test::pooling_ranks_test
