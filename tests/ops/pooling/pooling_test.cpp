#include <limits>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::pooling_test {

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

std::vector<Case> images() {
  std::vector<Case> cases;
  for (const Shape& shape :
       {Shape{2, 2, 5, 7}, Shape{3, 6, 4}, Shape{0, 2, 4, 4}, Shape{1, 3, 17, 24}}) {
    cases.push_back({.values = {Values{.shape = shape}}});
  }
  return cases;
}

void add_max(OpTable& table, Size2d size, const MaxPoolOptions& options) {
  table.add<Floats>(
      fmt::format("F.max_pool2d(a, {}, {}, {}, {}, {})", size, options.stride.value_or(size),
                  options.padding, options.dilation, detail::python_bool(options.ceil_mode)),
      images(), [=](const auto& in) { return max_pool2d(in.a, size, options); });
}

void add_average(OpTable& table, Size2d size, const AvgPoolOptions& options) {
  table.add<Floats>(
      fmt::format("F.avg_pool2d(a, {}, {}, {}, {}, {})", size, options.stride.value_or(size),
                  options.padding, detail::python_bool(options.ceil_mode),
                  detail::python_bool(options.count_include_pad)),
      images(), [=](const auto& in) { return avg_pool2d(in.a, size, options); });
}

TEST_CASE("pooling agrees with PyTorch", "[table]") {
  OpTable table{"ops/pooling/reference.txt"};

  table.add<Floats>("F.max_pool2d(a, 2)", images(),
                    [](const auto& in) { return max_pool2d(in.a, 2); });
  add_max(table, 3, {.stride = 2, .padding = 1});
  add_max(table, {3, 2}, {.stride = {1, 3}, .padding = {1, 0}, .dilation = 2});
  add_max(table, {2, 3}, {.padding = 1, .ceil_mode = true});

  table.add<Floats>("F.avg_pool2d(a, (2, 3))", images(),
                    [](const auto& in) { return avg_pool2d(in.a, {2, 3}); });
  add_average(table, 3, {.stride = {1, 2}, .padding = 1});
  add_average(table, 3, {.stride = 2, .padding = 1, .ceil_mode = true});
  add_average(table, {2, 3}, {.padding = 1, .ceil_mode = true, .count_include_pad = false});

  for (const Size2d size : {Size2d{1}, Size2d{3, 2}, Size2d{7, 9}}) {
    table.add<Floats>(fmt::format("F.adaptive_avg_pool2d(a, {})", size), images(),
                      [size](const auto& in) { return adaptive_avg_pool2d(in.a, size); });
  }
  table.add<Floats>("F.avg_pool2d(a, 3, 2, 1, True, False, -2)", images(), [](const auto& in) {
    return avg_pool2d(in.a, 3,
                      {.stride = 2,
                       .padding = 1,
                       .ceil_mode = true,
                       .count_include_pad = false,
                       .divisor_override = -2});
  });
  table.check();
}

TEST_CASE("a window's last NaN wins, or else its first greatest element") {
  const auto x =
      make({{{1, nan}, {nan, 4}}, {{2, 2}, {2, 2}}, {{-inf, -inf}, {-inf, -inf}}}).requires_grad_();
  const auto y = max_pool2d(x, 2);
  y.backward(ones_like(y));

  check_values(y, {nan, 2, -inf});
  check_values(x.grad(), {0, 0, 1, 0, 1, 0, 0, 0, 1, 0, 0, 0});
  check_values(max_pool2d(x.detach(), 2), {nan, 2, -inf});
}

TEST_CASE("a window whose every tap is padding gives -infinity and no gradient") {
  const auto x = ones({2, 1, 1}, device()).requires_grad_();
  const auto y = max_pool2d(x, 2, {.padding = 1, .dilation = 2});
  y.backward(ones_like(y));

  check_values(y, {-inf, -inf});
  check_values(x.grad(), {0, 0});
}

TEST_CASE("pooling that does not fit is explained") {
  const auto x = counting({1, 3, 4});

  CHECK_ERROR(ShapeError, "max_pool2d: expected an input of shape", max_pool2d(x[0], 2));
  CHECK_ERROR(ShapeError, "max_pool2d: a window of (4, 4) does not fit", max_pool2d(x, 4));
  CHECK_ERROR(ShapeError, "max_pool2d: kernel_size must be from 1", max_pool2d(x, 0));
  CHECK_ERROR(ShapeError, "avg_pool2d: stride must be from 1", avg_pool2d(x, 2, {.stride = 0}));
  CHECK_ERROR(ShapeError, "avg_pool2d: padding (0, 2) is more than half of kernel_size (3, 3)",
              avg_pool2d(x, 3, {.padding = {0, 2}}));
  CHECK_ERROR(Error, "avg_pool2d: divisor_override must not be 0",
              avg_pool2d(x, 2, {.divisor_override = 0}));
  CHECK_ERROR(ShapeError, "adaptive_avg_pool2d: output_size must be from 0",
              adaptive_avg_pool2d(x, {2, -1}));
  CHECK_ERROR(ShapeError, "no height or no width", adaptive_avg_pool2d(counting({1, 2, 0}), 1));
}

}  // namespace devsel::test::pooling_test
