#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "support/op_table.hpp"
#include "support/providers.hpp"

namespace devsel::test::convolution_test {

Case layer(const Shape& x, const Shape& weight) {
  return {{{x, -1, 1}, {weight, -1, 1}, {{weight[0]}}}};
}

template <class Options>
std::string call(const char* op, const Options& options) {
  const char* quote = options.padding.is_named() ? "'" : "";
  return fmt::format("F.{}(a, b, c, {}, {}{}{}, {}, {})", op, options.stride, quote,
                     options.padding, quote, options.dilation, options.groups);
}

void add_1d(OpTable& table, const Convolution1dOptions& options, const std::vector<Case>& cases) {
  table.add<Floats>(call("conv1d", options), cases,
                    [options](const auto& in) { return conv1d(in.a, in.b, in.c, options); });
}

void add_row(OpTable& table, const ConvolutionOptions& options, const std::vector<Case>& cases) {
  table.add<Floats>(call("conv2d", options), cases,
                    [options](const auto& in) { return conv2d(in.a, in.b, in.c, options); });
}

void add_3d(OpTable& table, const Convolution3dOptions& options, const std::vector<Case>& cases) {
  table.add<Floats>(call("conv3d", options), cases,
                    [options](const auto& in) { return conv3d(in.a, in.b, in.c, options); });
}

TEST_CASE("convolutions agree with PyTorch", "[table]") {
  OpTable table{"ops/convolution/reference.txt"};
  const Case plain = layer({2, 3, 5, 6}, {4, 3, 3, 2});
  const Case unbatched = layer({2, 5, 4}, {3, 2, 3, 3});
  const Case pointwise = layer({2, 4, 3, 5}, {3, 4, 1, 1});

  add_row(table, {},
          {plain, unbatched, pointwise, layer({1, 1, 1, 1}, {1, 1, 1, 1}),
           layer({0, 2, 4, 4}, {3, 2, 3, 3}), layer({3, 2, 3, 4}, {2, 2, 3, 4}),
           layer({35, 1, 3, 3}, {2, 1, 2, 2})});
  add_row(
      table, {.padding = 1},
      {plain, pointwise, layer({1, 1, 1, 1}, {2, 1, 3, 3}), layer({1, 2, 7, 19}, {5, 2, 3, 3})});
  add_row(table, {.stride = 2}, {plain, pointwise});
  add_row(table, {.stride = {3, 2}, .padding = {4, 0}}, {plain, unbatched});
  add_row(table, {.stride = {2, 1}, .padding = {1, 3}, .dilation = {2, 3}}, {plain, unbatched});
  add_row(table, {.groups = 2},
          {layer({3, 4, 4, 3}, {6, 2, 2, 2}), layer({2, 4, 2, 3}, {2, 2, 1, 1})});
  add_row(table, {.stride = 2, .padding = 1, .groups = 3}, {layer({2, 3, 5, 5}, {3, 1, 3, 3})});
  table.add<Floats>("F.conv2d(a, b)", {plain, pointwise},
                    [](const auto& in) { return conv2d(in.a, in.b); });
  add_row(table, {.padding = "same"}, {plain, layer({1, 1, 2, 9}, {2, 1, 4, 2})});
  add_row(table, {.padding = "same", .dilation = 3, .groups = 2},
          {layer({1, 2, 4, 5}, {2, 1, 2, 4})});
  add_row(table, {.stride = 2, .padding = "valid"}, {plain});

  const Case sequence = layer({2, 2, 19}, {3, 2, 4});
  add_1d(table, {}, {sequence, layer({2, 5}, {3, 2, 2}), layer({0, 2, 5}, {3, 2, 2})});
  add_1d(table, {.padding = "same"}, {sequence, layer({1, 1, 77}, {7, 1, 3})});
  add_1d(table, {.stride = 2, .padding = 3, .dilation = 3, .groups = 2},
         {layer({2, 2, 13}, {2, 1, 3}), layer({1, 4, 7}, {6, 2, 2})});

  const Case volume = layer({2, 2, 3, 4, 3}, {3, 2, 2, 3, 1});
  add_3d(table, {},
         {volume, layer({1, 2, 2, 3}, {2, 1, 1, 2, 2}), layer({0, 1, 3, 2, 2}, {2, 1, 2, 2, 2})});
  add_3d(table, {.padding = "same"}, {volume});
  add_3d(table, {.stride = {2, 1, 3}, .padding = {3, 0, 1}, .dilation = {2, 1, 1}, .groups = 2},
         {layer({2, 4, 3, 2, 3}, {2, 2, 3, 2, 2})});
  table.check();
}

/// The result, then the gradients of the input and the weight.
template <class T>
std::vector<Tensor<T>> outcome(const Shape& input, const Shape& filters, Device where,
                               std::int64_t scratch_limit) {
  manual_seed(3);
  const auto x = rand<T>(input, where).requires_grad_();
  const auto weight = rand<T>(filters, where).requires_grad_();
  const auto axes = detail::windows_over<Size2d>("conv2d", input, {3, 1, 1, 1});
  const detail::ConvolutionPlan plan{
      input[0], input[1], filters[0], input[1] / filters[1], axes.over_planes(), scratch_limit};

  const Tensor<T> y = detail::convolve("conv2d", plan, {input[0], filters[0], input[2], input[3]},
                                       x, weight, rand<T>({filters[0]}, where));
  y.backward(rand_like(y));
  return {y, x.grad(), weight.grad()};
}

TEMPLATE_TEST_CASE("a batch that is convolved in chunks gives the same answers", "[cuda]", float,
                   double) {
  const WithoutLibraries own_kernels;
  const std::int64_t room_for_two_images = 504;  // Each has 12 windows of 18 taps and 3 outputs.
  const auto expected = outcome<TestType>({5, 2, 3, 4}, {3, 2, 3, 3}, DeviceType::cpu, 0);

  for (const std::int64_t limit : {std::int64_t{0}, room_for_two_images}) {
    const auto actual = outcome<TestType>({5, 2, 3, 4}, {3, 2, 3, 3}, device(), limit);
    for (std::size_t i = 0; i < expected.size(); ++i) check_close(actual[i], expected[i]);
  }
}

TEST_CASE("the thread count does not change a convolution or its gradients") {
  const int original = get_num_threads();
  const auto with_threads = [&](int threads, const Shape& input, const Shape& filters) {
    set_num_threads(threads);
    auto tensors = outcome<float>(input, filters, DeviceType::cpu, 0);
    set_num_threads(original);
    return tensors;
  };

  for (const Shape& input : {Shape{40, 8, 12, 12}, Shape{1, 8, 48, 48}, Shape{900, 8, 2, 2}}) {
    for (const Shape& filters : {Shape{16, 8, 3, 3}, Shape{8, 1, 3, 3}}) {
      const auto alone = with_threads(1, input, filters);
      const auto shared = with_threads(3, input, filters);
      for (std::size_t i = 0; i < alone.size(); ++i) check_close(shared[i], alone[i], Tolerance{});
    }
  }
}

TEST_CASE("a convolution of no channels gives its bias") {
  check_values(conv2d(counting({1, 0, 2, 3}), counting({2, 0, 2, 2}), make({5, 7})), {5, 5, 7, 7});
}

TEST_CASE("in a depthwise convolution, an infinity reaches only what it is multiplied with") {
  constexpr double inf = std::numeric_limits<double>::infinity();
  const auto x = ones({2, 4, 4}, device());
  const auto weight = ones({2, 1, 2, 2}, device());
  x[0][1][3].fill_(inf);
  weight[1][0][0][0].fill_(inf);
  sum(conv2d(x.requires_grad_(), weight.requires_grad_(), {}, {.groups = 2})).backward();

  check_values(weight.grad()[0], {9, inf, 9, inf});
  check_values(x.grad()[1][1], {inf, inf, inf, 2});
}

TEST_CASE("changing a convolution's input before backward is an error") {
  const auto x = counting({1, 3, 3});
  const auto loss = sum(conv2d(x, counting({1, 1, 2, 2}).requires_grad_()));
  x.zero_();
  CHECK_ERROR(Error, "backward of conv2d", loss.backward());
}

TEST_CASE("a convolution that does not fit is explained") {
  const auto x = counting({1, 4, 3, 3});
  const auto weight = counting({2, 4, 2, 2});

  CHECK_ERROR(ShapeError, "conv2d: expected an input of shape [N, C, H, W] or [C, H, W], but got",
              conv2d(counting({3, 3}), weight));
  CHECK_ERROR(ShapeError, "[4, 0, 3] has no height", conv2d(counting({4, 0, 3}), weight));
  CHECK_ERROR(ShapeError, "kH, kW], but got [2, 4]", conv2d(x, counting({2, 4})));
  CHECK_ERROR(ShapeError, "expected 3 channels, not 4", conv2d(x, counting({2, 3, 2, 2})));
  CHECK_ERROR(ShapeError, "a bias of shape [3]", conv2d(x, weight, counting({3})));
  CHECK_ERROR(ShapeError,
              "conv2d: a window of (4, 2) does not fit in an input of shape [1, 4, 3, 3]",
              conv2d(x, weight, {}, {.dilation = {3, 1}}));
  CHECK_ERROR(ShapeError, "conv2d: stride must be from 1 to 2147483647, but is (1, 0)",
              conv2d(x, weight, {}, {.stride = {1, 0}}));
  CHECK_ERROR(ShapeError, "padding must be from 0", conv2d(x, weight, {}, {.padding = -1}));
  CHECK_ERROR(ShapeError, "padding must be from 0", conv2d(x, weight, {}, {.padding = INT64_MAX}));
  CHECK_ERROR(ShapeError, "overflows", conv2d(x, weight, {}, {.padding = INT32_MAX}));
  CHECK_ERROR(ShapeError, "4 input channels cannot be divided into 0 groups",
              conv2d(x, weight, {}, {.groups = 0}));
  CHECK_ERROR(ShapeError, "2 output channels cannot be divided into 4 groups",
              conv2d(x, weight, {}, {.groups = 4}));
}

TEST_CASE("errors name the convolution's own rank and padding") {
  const auto x = counting({1, 2, 5});
  const auto weight = counting({2, 2, 3});

  CHECK_ERROR(ShapeError, "conv1d: expected an input of shape [N, C, L] or [C, L]",
              conv1d(counting({5}), weight));
  CHECK_ERROR(ShapeError, "conv3d: expected a weight of shape [out, in / groups, kD, kH, kW]",
              conv3d(x, weight));
  CHECK_ERROR(ShapeError, "conv3d: a window of (2, 1, 1) does not fit",
              conv3d(counting({1, 1, 2, 2}), counting({1, 1, 2, 1, 1})));
  CHECK_ERROR(ShapeError, R"(conv1d: padding "same" needs a stride of 1, but it is (2,))",
              conv1d(x, weight, {}, {.stride = 2, .padding = "same"}));
  CHECK_ERROR(Error, R"("same" or "valid", but is "full")",
              conv1d(x, weight, {}, {.padding = std::string{"full"}}));
}

TEST_CASE("a convolution's operands must share a device", "[cuda]") {
  CHECK_ERROR(DeviceError, "conv2d: operands are on different devices",
              conv2d(counting({1, 3, 3}), counting({1, 1, 2, 2}).cpu()));
}

}  // namespace devsel::test::convolution_test
