#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::interpolate_test {

using enum Interpolation;

constexpr double inf = std::numeric_limits<double>::infinity();

/// `arguments` says in Python what `options` say, apart from the mode.
void add(OpTable& table, const std::vector<Shape>& shapes, const std::string& arguments,
         const InterpolateOptions& options) {
  table.add<Floats>(
      fmt::format("F.interpolate(a, {}, mode='{}')", arguments, to_string(options.mode)),
      each_of(shapes), [options](const auto& in) { return interpolate(in.a, options); });
}

TEST_CASE("interpolate agrees with PyTorch", "[table]") {
  OpTable table{"ops/resample/interpolate_reference.txt"};
  const Shape signals{2, 3, 7};
  const Shape images{1, 3, 4, 7};
  const Shape volumes{2, 1, 3, 4, 7};

  for (const Interpolation mode : {nearest, nearest_exact, area}) {
    add(table, {signals, images, volumes, {0, 2, 3}, {1, 2, 5, 5}}, "5", {.size = 5, .mode = mode});
    add(table, {signals, images, volumes}, "scale_factor=1.7", {.scale_factor = 1.7, .mode = mode});
  }
  // The second is wide enough for the CPU's widest loop, and for both of its tails.
  add(table, {images, {1, 1, 2, 39}}, "scale_factor=(3, 1)", {.scale_factor = {3, 1}});
  add(table, {signals}, "scale_factor=0.6, recompute_scale_factor=True",
      {.scale_factor = 0.6, .mode = linear, .recompute_scale_factor = true});
  add(table, {signals, {1, 1, 1}}, "scale_factor=2.5", {.scale_factor = 2.5, .mode = linear});
  add(table, {volumes}, "(5, 2, 9)", {.size = {5, 2, 9}, .mode = trilinear});
  add(table, {volumes}, "(1, 6, 3), align_corners=True",
      {.size = {1, 6, 3}, .mode = trilinear, .align_corners = true});

  for (const Interpolation mode : {bilinear, bicubic}) {
    add(table, {images, {1, 2, 1, 1}, {1, 1, 2, 39}}, "(9, 37)", {.size = {9, 37}, .mode = mode});
    add(table, {images}, "scale_factor=(1.2, 0.6)", {.scale_factor = {1.2, 0.6}, .mode = mode});
    add(table, {images}, "(6, 3), align_corners=True",
        {.size = {6, 3}, .mode = mode, .align_corners = true});
    add(table, {images, {1, 1, 23, 17}}, "(6, 3), antialias=True",
        {.size = {6, 3}, .mode = mode, .antialias = true});
    add(table, {images}, "scale_factor=(1.3, 0.6), antialias=True",
        {.scale_factor = {1.3, 0.6}, .mode = mode, .antialias = true});
    add(table, {images}, "(6, 3), align_corners=True, antialias=True",
        {.size = {6, 3}, .mode = mode, .align_corners = true, .antialias = true});
  }
  table.check();
}

TEST_CASE("nearest picks PyTorch's pixel where rounding decides") {
  // Output 11 of 22 lies exactly on the edge between inputs 12 and 13.
  CHECK(interpolate(counting({1, 1, 26}), {.size = 22})[0][0][11].item() == 12);
  CHECK(interpolate(counting<double>({1, 1, 26}), {.size = 22})[0][0][11].item() == 13);
  CHECK(interpolate(counting<double>({1, 1, 1, 26}), {.size = {1, 22}})[0][0][0][11].item() == 12);

  const auto signal = interpolate(counting({1, 1, 8}), {.size = 188, .mode = nearest_exact});
  CHECK(signal[0][0][23].item() == 1);

  check_values(interpolate(counting({1, 1, 4}), {.scale_factor = 1.2}), {0, 0, 1, 2});
  check_values(interpolate(counting({1, 1, 1, 4}), {.scale_factor = 1.2}), {0, 1, 2, 3});
}

TEST_CASE("antialiasing leaves an axis alone if its size stays the same") {
  const auto y = interpolate(counting({1, 1, 1, 4}),
                             {.scale_factor = 1.2, .mode = bicubic, .antialias = true});
  check_values(y, {0, 1, 2, 3});
}

TEST_CASE("an infinite pixel reaches only the outputs that give it a weight") {
  const auto x = make({1, inf, 3, 5}).view({1, 1, 4});
  check_values(interpolate(x, {.size = 7, .mode = linear, .align_corners = true}),
               {1, inf, inf, inf, 3, 4, 5});
  check_values(interpolate(x, {.size = 8, .mode = linear}), {1, inf, inf, inf, inf, 3.5, 4.5, 5});
}

TEST_CASE("interpolate gives a new tensor even if the size is the same") {
  const auto x = counting({1, 1, 3});
  interpolate(x, {.size = 3}).zero_();
  check_values(x, {0, 1, 2});
}

TEST_CASE("a size may be a list of any integers, or a shape") {
  const auto x = counting({1, 1, 2, 2});
  const std::size_t rows = 3;
  CHECK(interpolate(x, {.size = {rows, x.size(3)}}).shape() == Shape{1, 1, 3, 2});
  CHECK(interpolate(x, {.size = Shape{4, 5}}).shape() == Shape{1, 1, 4, 5});
  CHECK(interpolate(x, {.scale_factor = std::vector{2.0, 0.5}}).shape() == Shape{1, 1, 4, 1});
}

TEST_CASE("interpolate needs no values to give a shape") {
  const auto x = empty({2, 3, 4, 5}, "meta");
  CHECK(interpolate(x, {.scale_factor = 2, .mode = bicubic}).shape() == Shape{2, 3, 8, 10});
}

TEST_CASE("interpolation that cannot be done is explained") {
  const auto x = counting({1, 1, 2, 3});

  CHECK_ERROR(ShapeError, "interpolate: expected an input of shape [N, C, L]",
              interpolate(x[0][0], {.size = 2}));
  CHECK_ERROR(ShapeError, "shape [1, 1, 0] has no pixels",
              interpolate(counting({1, 1, 0}), {.size = 2}));
  CHECK_ERROR(Error, "exactly one of size and scale_factor", interpolate(x, {}));
  CHECK_ERROR(Error, "exactly one of", interpolate(x, {.size = 2, .scale_factor = 2}));
  CHECK_ERROR(
      ShapeError,
      "size is a list of 4, but an input of shape [1, 1, 2, 3] needs one number or a list of 2",
      interpolate(x, {.size = x.shape()}));
  CHECK_ERROR(ShapeError, "scale_factor is a list of 3",
              interpolate(x, {.scale_factor = {1, 2, 2}}));
  CHECK_ERROR(Error, "size must be at least 1, but it is 0", interpolate(x, {.size = {2, 0}}));
  CHECK_ERROR(Error, "scale_factor must be at least 0", interpolate(x, {.scale_factor = -1}));
  CHECK_ERROR(Error, "scale_factor must be finite", interpolate(x, {.scale_factor = inf}));
  CHECK_ERROR(ShapeError, "scale_factor 0.4 gives dimension 2 of shape [1, 1, 2, 3] a size of 0",
              interpolate(x, {.scale_factor = 0.4}));
  CHECK_ERROR(ShapeError, "a size of 2e+30", interpolate(x, {.scale_factor = 1e30}));
  CHECK_ERROR(ShapeError,
              "mode linear needs an input with 3 dimensions, but got shape [1, 1, 2, 3]",
              interpolate(x, {.size = 2, .mode = linear}));
  CHECK_ERROR(Error, "align_corners has no meaning in mode nearest",
              interpolate(x, {.size = 2, .align_corners = true}));
  CHECK_ERROR(Error, "antialias needs mode bilinear or bicubic, not area",
              interpolate(x, {.size = 2, .mode = area, .antialias = true}));
  CHECK_ERROR(Error, "recompute_scale_factor needs a scale_factor",
              interpolate(x, {.size = 2, .recompute_scale_factor = true}));
}

}  // namespace devsel::test::interpolate_test
