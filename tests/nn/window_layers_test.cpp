#include <string>
#include <vector>

#include "support/op_table.hpp"

// The printouts, the keys and the shapes are those of PyTorch 2.13.

namespace devsel::test::window_layers_test {

using Keys = std::vector<std::string>;

template <class Layer>
void check_convolution(const Layer& layer, const std::string& printout, const Shape& weight,
                       const Keys& keys = {"weight", "bias"}) {
  CHECK(layer.str() == printout);
  CHECK(layer.state_dict().keys() == keys);
  CHECK(layer.weight.shape() == weight);
}

void check_stateless(const nn::ModuleBase& layer, const std::string& printout) {
  CHECK(layer.str() == printout);
  CHECK(layer.state_dict().keys().empty());
}

TEST_CASE("convolution layers of each rank have PyTorch's printouts, keys and shapes") {
  check_convolution(nn::Conv1d{2, 4, 3, {.padding = "same", .dilation = 2}},
                    "Conv1d(2, 4, kernel_size=(3,), stride=(1,), padding=same, dilation=(2,))",
                    {4, 2, 3});
  check_convolution(nn::Conv2d{2, 4, 3, {.padding = "valid"}},
                    "Conv2d(2, 4, kernel_size=(3, 3), stride=(1, 1), padding=valid)", {4, 2, 3, 3});
  check_convolution(
      nn::Conv3d{2, 4, {1, 2, 3}, {.stride = 2, .padding = 1, .groups = 2, .bias = false}},
      "Conv3d(2, 4, kernel_size=(1, 2, 3), stride=(2, 2, 2), padding=(1, 1, 1), groups=2, "
      "bias=False)",
      {4, 1, 1, 2, 3}, {"weight"});

  const nn::ConvTranspose1dOptions all{
      .stride = 2, .padding = 1, .output_padding = 1, .groups = 2, .bias = false, .dilation = 2};
  check_convolution(nn::ConvTranspose1d{2, 4, 3, all},
                    "ConvTranspose1d(2, 4, kernel_size=(3,), stride=(2,), padding=(1,), "
                    "dilation=(2,), output_padding=(1,), groups=2, bias=False)",
                    {2, 2, 3}, {"weight"});
  check_convolution(
      nn::ConvTranspose2d<float>{8, 4, 3, {.stride = 2, .padding = 1, .output_padding = 1}},
      "ConvTranspose2d(8, 4, kernel_size=(3, 3), stride=(2, 2), padding=(1, 1), output_padding=(1, "
      "1))",
      {8, 4, 3, 3});
  check_convolution(nn::ConvTranspose3d{1, 2, 2},
                    "ConvTranspose3d(1, 2, kernel_size=(2, 2, 2), stride=(1, 1, 1))",
                    {1, 2, 2, 2, 2});
}

TEST_CASE("pooling layers of each rank have PyTorch's printouts") {
  check_stateless(nn::MaxPool1d{2},
                  "MaxPool1d(kernel_size=2, stride=2, padding=0, dilation=1, ceil_mode=False)");
  check_stateless(
      nn::MaxPool3d{{1, 2, 2}},
      "MaxPool3d(kernel_size=(1, 2, 2), stride=(1, 2, 2), padding=0, dilation=1, ceil_mode=False)");
  check_stateless(nn::AvgPool1d{2}, "AvgPool1d(kernel_size=(2,), stride=(2,), padding=(0,))");
  check_stateless(nn::AvgPool3d{2, {.divisor_override = 3}},
                  "AvgPool3d(kernel_size=2, stride=2, padding=0)");
  check_stateless(nn::AdaptiveMaxPool1d{2}, "AdaptiveMaxPool1d(output_size=2)");
  check_stateless(nn::AdaptiveMaxPool2d{{2, 3}}, "AdaptiveMaxPool2d(output_size=(2, 3))");
  check_stateless(nn::AdaptiveMaxPool3d{1}, "AdaptiveMaxPool3d(output_size=1)");
  check_stateless(nn::AdaptiveAvgPool1d{1}, "AdaptiveAvgPool1d(output_size=1)");
  check_stateless(nn::AdaptiveAvgPool3d{{1, 2, 3}}, "AdaptiveAvgPool3d(output_size=(1, 2, 3))");
  check_stateless(nn::MaxUnpool1d{2}, "MaxUnpool1d(kernel_size=(2,), stride=(2,), padding=(0,))");
  check_stateless(nn::MaxUnpool2d{2},
                  "MaxUnpool2d(kernel_size=(2, 2), stride=(2, 2), padding=(0, 0))");
  check_stateless(nn::MaxUnpool3d{2, {.stride = 1, .padding = 1}},
                  "MaxUnpool3d(kernel_size=(2, 2, 2), stride=(1, 1, 1), padding=(1, 1, 1))");
  check_stateless(nn::Unfold{2}, "Unfold(kernel_size=2, dilation=1, padding=0, stride=1)");
  check_stateless(nn::Fold{{4, 5}, 2},
                  "Fold(output_size=(4, 5), kernel_size=2, dilation=1, padding=0, stride=1)");
}

using Doubles = Inputs<double>;
using InDouble = detail::TypeList<double>;

/// Adds a row for a convolution layer, with b and c in place of its parameters.
template <class Make, class... More>
void add_convolution(OpTable& table, const std::string& layer, const std::string& arguments,
                     const Case& inputs, Make make, More... more) {
  table.add<InDouble>(
      fmt::format("torch.func.functional_call(torch.nn.{}, dict(weight=b, bias=c), ({}))", layer,
                  arguments),
      {inputs}, [=](const Doubles& in) {
        auto module = make();
        module.weight = in.b;
        module.bias = in.c;
        return module.forward(in.a, more...);
      });
}

template <class Function>
void add_layer(OpTable& table, const std::string& expression, const Shape& x, Function function) {
  table.add<InDouble>("torch.nn." + expression, each_of({x}),
                      [=](const Doubles& in) { return function(in.a); });
}

Case inputs(const Shape& x, const Shape& weight) { return {{{x}, {weight}, {{2}}}}; }

TEST_CASE("convolution and pooling layers give PyTorch's outputs", "[table]") {
  OpTable table{"nn/window_layers_reference.txt"};

  add_convolution(table, "Conv1d(1, 2, 2, padding='same')", "a,", inputs({1, 5}, {2, 1, 2}),
                  [] { return nn::Conv1d<double>{1, 2, 2, {.padding = "same"}}; });
  add_convolution(table, "Conv3d(1, 2, 2, 2, 1)", "a,", inputs({1, 2, 2, 3}, {2, 1, 2, 2, 2}),
                  [] { return nn::Conv3d<double>{1, 2, 2, {.stride = 2, .padding = 1}}; });
  add_convolution(table, "ConvTranspose1d(1, 2, 2, 2, 1, 1)", "a,", inputs({1, 3}, {1, 2, 2}), [] {
    return nn::ConvTranspose1d<double>{1, 2, 2, {.stride = 2, .padding = 1, .output_padding = 1}};
  });
  add_convolution(
      table, "ConvTranspose2d(1, 2, 2, 2)", "a, (5, 4)", inputs({1, 2, 2}, {1, 2, 2, 2}),
      [] { return nn::ConvTranspose2d<double>{1, 2, 2, {.stride = 2}}; }, Shape{5, 4});
  add_convolution(table, "ConvTranspose3d(1, 2, 2, dilation=2)", "a,",
                  inputs({1, 2, 1, 1}, {1, 2, 2, 2, 2}),
                  [] { return nn::ConvTranspose3d<double>{1, 2, 2, {.dilation = 2}}; });

  using X = const Tensor<double>&;
  const Shape sequence{2, 7};
  const Shape image{1, 4, 5};
  const Shape volume{1, 3, 2, 4};
  add_layer(table, "MaxPool1d(3, 2)(a)", sequence,
            [](X x) { return nn::MaxPool1d{3, {.stride = 2}}(x); });
  add_layer(table, "MaxPool3d(2)(a)", volume, [](X x) { return nn::MaxPool3d{2}(x); });
  add_layer(table, "AvgPool1d(2)(a)", sequence, [](X x) { return nn::AvgPool1d{2}(x); });
  add_layer(table, "AvgPool3d(2, 1)(a)", volume,
            [](X x) { return nn::AvgPool3d{2, {.stride = 1}}(x); });
  add_layer(table, "AdaptiveAvgPool1d(3)(a)", sequence,
            [](X x) { return nn::AdaptiveAvgPool1d{3}(x); });
  add_layer(table, "AdaptiveAvgPool3d(2)(a)", volume,
            [](X x) { return nn::AdaptiveAvgPool3d{2}(x); });
  add_layer(table, "AdaptiveMaxPool1d(3)(a)", sequence,
            [](X x) { return nn::AdaptiveMaxPool1d{3}(x); });
  add_layer(table, "AdaptiveMaxPool2d(3, True)(a)[1]", image,
            [](X x) { return nn::AdaptiveMaxPool2d{3}.forward_with_indices(x).indices; });
  add_layer(table, "AdaptiveMaxPool3d(2)(a)", volume,
            [](X x) { return nn::AdaptiveMaxPool3d{2}(x); });
  add_layer(table, "MaxUnpool1d(2)(*F.max_pool1d_with_indices(a, 2))", sequence, [](X x) {
    const auto [values, indices] = nn::MaxPool1d{2}.forward_with_indices(x);
    return nn::MaxUnpool1d{2}(values, indices);
  });
  add_layer(table, "MaxUnpool2d(2)(*F.max_pool2d_with_indices(a, 2), (4, 5))", image, [](X x) {
    const auto [values, indices] = nn::MaxPool2d{2}.forward_with_indices(x);
    return nn::MaxUnpool2d{2}(values, indices, x.shape());
  });
  add_layer(table, "MaxUnpool3d(2)(*F.max_pool3d_with_indices(a, 2))", volume, [](X x) {
    const auto [values, indices] = nn::MaxPool3d{2}.forward_with_indices(x);
    return nn::MaxUnpool3d{2}(values, indices);
  });
  add_layer(table, "Unfold(2, stride=2)(a)", image,
            [](X x) { return nn::Unfold{2, {.stride = 2}}(x); });
  add_layer(table, "Fold(3, 2)(a)", {4, 4}, [](X x) { return nn::Fold{3, 2}(x); });
  table.check();
}

TEST_CASE("a transposed convolution takes its initial range from its output channels") {
  manual_seed(1);
  const nn::ConvTranspose2d<float> layer{200, 8, 2, {.groups = 2}};
  const float largest = max(abs(layer.weight)).item();
  CHECK(largest <= 0.25F);
  CHECK(largest > 0.24F);
  CHECK(layer.bias.shape() == Shape{8});
}

TEST_CASE("convolution and pooling layers give shapes on the meta device") {
  const DefaultDevice scope{"meta"};
  const auto x = nn::Conv3d{1, 2, 3}(zeros({4, 1, 6, 6, 8}));
  const auto [values, indices] = nn::MaxPool3d{2}.forward_with_indices(x);
  const auto y = nn::ConvTranspose3d{2, 3, 3}(nn::MaxUnpool3d{2}(values, indices));
  CHECK(y.shape() == Shape{4, 3, 6, 6, 8});
}

TEST_CASE("a convolution layer's bad settings are explained") {
  CHECK_ERROR(ShapeError, R"(Conv3d: padding "same" needs a stride of 1)",
              nn::Conv3d<float>{1, 1, 3, {.stride = 2, .padding = "same"}});
  CHECK_ERROR(ShapeError, "ConvTranspose1d: 3 output channels cannot be divided into 2 groups",
              nn::ConvTranspose1d<float>{2, 3, 1, {.groups = 2}});
  CHECK_ERROR(ShapeError, "ConvTranspose1d: output_size (8,) must have from 6 to 7 along axis 0",
              nn::ConvTranspose1d<float>{1, 1, 2, {.stride = 2}}(zeros({1, 3}), Shape{8}));
}

}  // namespace devsel::test::window_layers_test
