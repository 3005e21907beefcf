#include <cstdint>
#include <string>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::transposed_test {

Case layer(const Shape& x, const Shape& weight, std::int64_t groups = 1) {
  return {{{x, -1, 1}, {weight, -1, 1}, {{weight[1] * groups}}}};
}

template <class Options>
std::string call(const char* op, const Options& options) {
  return fmt::format("F.{}(a, b, c, {}, {}, {}, {}, {})", op, options.stride, options.padding,
                     options.output_padding, options.groups, options.dilation);
}

void add_1d(OpTable& table, const TransposedConvolution1dOptions& options,
            const std::vector<Case>& cases) {
  table.add<Floats>(call("conv_transpose1d", options), cases,
                    [=](const auto& in) { return conv_transpose1d(in.a, in.b, in.c, options); });
}

void add_2d(OpTable& table, const TransposedConvolutionOptions& options,
            const std::vector<Case>& cases) {
  table.add<Floats>(call("conv_transpose2d", options), cases,
                    [=](const auto& in) { return conv_transpose2d(in.a, in.b, in.c, options); });
}

void add_3d(OpTable& table, const TransposedConvolution3dOptions& options,
            const std::vector<Case>& cases) {
  table.add<Floats>(call("conv_transpose3d", options), cases,
                    [=](const auto& in) { return conv_transpose3d(in.a, in.b, in.c, options); });
}

TEST_CASE("transposed convolutions agree with PyTorch", "[table]") {
  OpTable table{"ops/convolution/transposed_reference.txt"};

  add_1d(table, {},
         {layer({2, 2, 5}, {2, 3, 3}), layer({2, 4}, {2, 1, 1}), layer({0, 2, 4}, {2, 3, 2})});
  add_1d(table, {.stride = 3, .padding = 1, .output_padding = 2}, {layer({1, 2, 16}, {2, 2, 7})});
  add_1d(table, {.output_padding = 2, .dilation = 3},
         {layer({1, 2, 4}, {2, 3, 1}), layer({1, 2, 14}, {2, 3, 2})});

  add_2d(table, {.stride = 2}, {layer({2, 2, 4, 4}, {2, 3, 2, 2}), layer({2, 2, 3}, {2, 1, 1, 1})});
  add_2d(table, {.stride = 2, .padding = 1, .output_padding = 1},
         {layer({1, 2, 4, 7}, {2, 2, 3, 3})});
  add_2d(
      table,
      {.stride = {3, 2}, .padding = {1, 2}, .output_padding = {2, 3}, .groups = 2, .dilation = 4},
      {layer({2, 4, 2, 3}, {4, 2, 2, 3}, 2), layer({1, 2, 3, 2}, {2, 1, 2, 2}, 2)});
  add_2d(table, {.stride = 2, .padding = 1, .groups = 2}, {layer({1, 2, 3, 3}, {2, 1, 4, 4}, 2)});

  add_3d(table, {},
         {layer({2, 2, 2, 3, 2}, {2, 3, 2, 1, 2}), layer({1, 2, 2, 2}, {1, 2, 2, 2, 2}),
          layer({0, 1, 2, 2, 2}, {1, 2, 2, 2, 2})});
  add_3d(table,
         {.stride = {2, 1, 2},
          .padding = {1, 0, 1},
          .output_padding = {2, 0, 1},
          .groups = 2,
          .dilation = {3, 1, 1}},
         {layer({2, 2, 2, 2, 2}, {2, 2, 2, 2, 3}, 2)});
  table.add<Floats>("F.conv_transpose3d(a, b)", {layer({1, 1, 2, 2, 2}, {1, 2, 2, 1, 2})},
                    [](const auto& in) { return conv_transpose3d(in.a, in.b); });
  table.check();
}

TEST_CASE("a transposed convolution that does not fit is explained") {
  const auto x = counting({1, 2, 1});
  const auto weight = counting({2, 3, 2});

  CHECK_ERROR(ShapeError, "conv_transpose2d: expected a weight of shape [in, out / groups, kH, kW]",
              conv_transpose2d(x, weight));
  CHECK_ERROR(ShapeError, "expected 3 channels, not 2", conv_transpose1d(x, counting({3, 2, 2})));
  CHECK_ERROR(ShapeError, "[1, 0, 1] has no channels",
              conv_transpose1d(counting({1, 0, 1}), counting({0, 2, 2})));
  CHECK_ERROR(ShapeError, "a bias of shape [2]", conv_transpose1d(x, weight, counting({2})));
  CHECK_ERROR(
      ShapeError,
      "conv_transpose1d: output_padding (2,) must be less than stride (2,) or dilation (1,)",
      conv_transpose1d(x, weight, {}, {.stride = 2, .output_padding = 2}));
  CHECK_ERROR(ShapeError, "output_padding must be from 0",
              conv_transpose1d(x, weight, {}, {.output_padding = -1}));
  CHECK_ERROR(ShapeError, "conv_transpose1d: padding (1,) leaves no result",
              conv_transpose1d(x, weight, {}, {.padding = 1}));
  CHECK_ERROR(ShapeError, "2 input channels cannot be divided into 3 groups",
              conv_transpose1d(x, weight, {}, {.groups = 3}));
  CHECK_ERROR(
      ShapeError, "the result's size overflows",
      conv_transpose1d(x.expand({1, 2, std::int64_t{1} << 40}), weight, {}, {.stride = INT32_MAX}));
}

}  // namespace devsel::test::transposed_test
