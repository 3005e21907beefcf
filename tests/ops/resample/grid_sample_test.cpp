#include <limits>
#include <string>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::grid_sample_test {

using enum Interpolation;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// An input, and a grid with points both inside and outside it.
Case sampling(const Shape& x, const Shape& grid, double reach = 1.4) {
  return {{{x, -1, 1}, {grid, -reach, reach}}};
}

void add(OpTable& table, const std::vector<Case>& cases, const GridSampleOptions& options) {
  constexpr const char* paddings[] = {"zeros", "border", "reflection"};
  table.add<Floats>(fmt::format("F.grid_sample(a, b, '{}', '{}', {})", to_string(options.mode),
                                paddings[static_cast<int>(options.padding_mode)],
                                detail::python_bool(options.align_corners)),
                    cases, [options](const auto& in) { return grid_sample(in.a, in.b, options); });
}

TEST_CASE("grid_sample and affine_grid agree with PyTorch", "[table]") {
  OpTable table{"ops/resample/grid_sample_reference.txt"};

  for (const Interpolation mode : {bilinear, nearest, bicubic}) {
    for (const GridPadding padding :
         {GridPadding::zeros, GridPadding::border, GridPadding::reflection}) {
      std::vector cases{sampling({2, 2, 3, 5}, {2, 4, 3, 2})};
      if (mode != bicubic) cases.push_back(sampling({1, 2, 2, 3, 4}, {1, 2, 1, 5, 3}));
      if (padding == GridPadding::reflection)
        cases.push_back(sampling({1, 1, 1, 4}, {1, 3, 4, 2}, 6));
      if (mode == bilinear && padding == GridPadding::zeros) {
        cases.push_back(sampling({0, 2, 3, 3}, {0, 2, 2, 2}));
        cases.push_back(sampling({1, 2, 3, 3}, {1, 0, 2, 2}));
      }
      add(table, cases, {mode, padding, false});
      add(table, cases, {mode, padding, true});
    }
  }

  for (const bool aligns : {false, true}) {
    const char* flag = detail::python_bool(aligns);
    table.add<Floats>(fmt::format("F.affine_grid(a, (2, 3, 4, 5), {})", flag), each_of({{2, 2, 3}}),
                      [aligns](const auto& in) {
                        return affine_grid(in.a, {2, 3, 4, 5}, {.align_corners = aligns});
                      });
    table.add<Floats>(fmt::format("F.affine_grid(a, (2, 1, 3, 1, 2), {})", flag),
                      each_of({{2, 3, 4}}), [aligns](const auto& in) {
                        return affine_grid(in.a, {2, 1, 3, 1, 2}, {.align_corners = aligns});
                      });
  }
  table.check();
}

TEST_CASE("points that are far away or not numbers give what they do in PyTorch") {
  const auto x = make({1, 2, 5, 10}).view({1, 1, 1, 4});
  const auto grid = make({{nan, 0}, {inf, 0}, {-inf, 0}, {1e30, 0}}).view({1, 1, 4, 2});

  check_values(grid_sample(x, grid), {nan, nan, nan, 0});
  check_values(grid_sample(x, grid, {.mode = nearest}), {0, 0, 0, 0});
  check_values(grid_sample(x, grid, {.padding_mode = GridPadding::border}), {1, 10, 1, 10});
}

TEST_CASE("an infinity does not spread through the padding or through a weight of 0") {
  const auto x = make({inf, 2, inf}).view({1, 1, 1, 3}).requires_grad_();
  const auto y = grid_sample(x, make({{-3, 0}, {0, 0}, {3, 0}}).view({1, 1, 3, 2}));
  y.backward(make({inf, 1, inf}).view({1, 1, 1, 3}));

  check_values(y, {0, 2, 0});
  check_values(x.grad(), {0, 1, 0});
}

TEST_CASE("nearest rounds a point between two pixels to the even one") {
  const auto grid = make({{-0.5, 0}, {0, 0}, {0.5, 0}}).view({1, 1, 3, 2});
  check_values(grid_sample(counting({1, 1, 1, 4}), grid, {.mode = nearest}), {0, 2, 2});
}

TEST_CASE("grid_sample and affine_grid need no values to give a shape") {
  const auto grid = affine_grid(empty({2, 2, 3}, "meta"), {2, 3, 6, 7});
  CHECK(grid_sample(empty({2, 3, 4, 5}, "meta"), grid).shape() == Shape{2, 3, 6, 7});
}

TEST_CASE("a grid that does not fit is explained") {
  const auto x = counting({1, 1, 2, 2});
  const auto theta = counting({1, 2, 3});

  CHECK_ERROR(ShapeError, "grid_sample: expected an input of shape [N, C, H, W]",
              grid_sample(x[0], x));
  CHECK_ERROR(ShapeError, "has no pixels", grid_sample(counting({1, 1, 0, 2}), x));
  CHECK_ERROR(ShapeError, "needs a grid of shape [1, H, W, 2], but got [1, 1, 2, 3]",
              grid_sample(x, theta.unsqueeze(0)));
  CHECK_ERROR(ShapeError, "but got [2, 1, 1, 2]", grid_sample(x, x.view({2, 1, 1, 2})));
  CHECK_ERROR(Error, "mode must be bilinear, nearest or bicubic, but it is area",
              grid_sample(x, x, {.mode = area}));
  CHECK_ERROR(ShapeError, "mode bicubic needs an input with 4 dimensions",
              grid_sample(x.unsqueeze(0), theta.view({1, 1, 1, 2, 3}), {.mode = bicubic}));
  CHECK_ERROR(ShapeError, "affine_grid: size must be [N, C, H, W]", affine_grid(theta, {4, 4}));
  CHECK_ERROR(Error, "each spatial size must be at least 1, but it is 0",
              affine_grid(theta, {1, 1, 0, 4}));
  CHECK_ERROR(ShapeError, "size [2, 1, 4, 4] needs theta of shape [2, 2, 3], but got [1, 2, 3]",
              affine_grid(theta, {2, 1, 4, 4}));
}

}  // namespace devsel::test::grid_sample_test
