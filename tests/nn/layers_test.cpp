#include <string>
#include <vector>

#include "support/device.hpp"

// The printouts and the keys are those of PyTorch 2.13.

namespace devsel::test::layers_test {

using Keys = std::vector<std::string>;

void check_layer(const nn::ModuleBase& layer, const std::string& printout, const Keys& keys = {}) {
  CHECK(layer.str() == printout);
  CHECK(layer.state_dict().keys() == keys);
}

TEST_CASE("convolution and pooling layers have PyTorch's printouts and keys") {
  check_layer(nn::Conv2d<float>{1, 16, 3}, "Conv2d(1, 16, kernel_size=(3, 3), stride=(1, 1))",
              {"weight", "bias"});
  check_layer(
      nn::Conv2d<double>{
          4,
          6,
          {3, 2},
          {.stride = {2, 1}, .padding = {1, 0}, .dilation = 2, .groups = 2, .bias = false}},
      "Conv2d(4, 6, kernel_size=(3, 2), stride=(2, 1), padding=(1, 0), dilation=(2, 2), groups=2, "
      "bias=False)",
      {"weight"});

  check_layer(nn::MaxPool2d{2},
              "MaxPool2d(kernel_size=2, stride=2, padding=0, dilation=1, ceil_mode=False)");
  check_layer(nn::MaxPool2d{3, {.stride = 2, .padding = 1}},
              "MaxPool2d(kernel_size=3, stride=2, padding=1, dilation=1, ceil_mode=False)");
  check_layer(
      nn::MaxPool2d{{3, 2}, {.ceil_mode = true}},
      "MaxPool2d(kernel_size=(3, 2), stride=(3, 2), padding=0, dilation=1, ceil_mode=True)");
  check_layer(nn::AvgPool2d{{2, 3}, {.stride = 1, .padding = 1}},
              "AvgPool2d(kernel_size=(2, 3), stride=1, padding=1)");
  check_layer(nn::AdaptiveAvgPool2d{1}, "AdaptiveAvgPool2d(output_size=1)");
  check_layer(nn::AdaptiveAvgPool2d{{2, 3}}, "AdaptiveAvgPool2d(output_size=(2, 3))");
}

TEST_CASE("normalisation and dropout layers have PyTorch's printouts and keys") {
  check_layer(
      nn::BatchNorm1d<float>{3},
      "BatchNorm1d(3, eps=1e-05, momentum=0.1, affine=True, bias=True, track_running_stats=True)",
      {"weight", "bias", "running_mean", "running_var", "num_batches_tracked"});
  check_layer(
      nn::BatchNorm2d<float>{
          16, {.eps = 1e-3, .momentum = 1, .affine = false, .track_running_stats = false}},
      "BatchNorm2d(16, eps=0.001, momentum=1.0, affine=False, bias=False, "
      "track_running_stats=False)");

  check_layer(nn::LayerNorm<float>{4},
              "LayerNorm((4,), eps=1e-05, elementwise_affine=True, bias=True)", {"weight", "bias"});
  check_layer(nn::LayerNorm<float>{4, {.bias = false}},
              "LayerNorm((4,), eps=1e-05, elementwise_affine=True, bias=False)", {"weight"});
  check_layer(nn::LayerNorm<float>{{2, 3}, {.eps = 1e-12, .elementwise_affine = false}},
              "LayerNorm((2, 3), eps=1e-12, elementwise_affine=False, bias=False)");

  check_layer(nn::Dropout{}, "Dropout(p=0.5, inplace=False)");
  check_layer(nn::Dropout{0}, "Dropout(p=0.0, inplace=False)");
}

TEST_CASE("Conv2d starts uniform within one over the root of a filter's size") {
  manual_seed(1);
  const nn::Conv2d<float> layer{8, 200, 2, {.groups = 2}};

  CHECK(layer.weight.shape() == Shape{200, 4, 2, 2});
  for (const Tensor<float>& parameter : {layer.weight, layer.bias}) {
    CHECK(parameter.requires_grad());
    CHECK(max(parameter).item() == Catch::Approx(0.24).margin(0.01));
    CHECK(min(parameter).item() == Catch::Approx(-0.24).margin(0.01));
  }
}

TEST_CASE("convolution and pooling layers apply their options") {
  const auto x = counting({1, 3, 3});
  auto conv = nn::Conv2d<float>{1, 1, 2, {.stride = 2, .padding = 1, .bias = false}}.to(device());
  nn::init::constant_(conv.weight, 1);

  check_values(conv(x), {0, 3, 9, 24});
  check_values(nn::MaxPool2d{2, {.stride = 1}}(x), {4, 5, 7, 8});
  check_values(nn::AvgPool2d{2, {.padding = 1}}(x), {0, 0.75, 2.25, 6});
  check_values(nn::AdaptiveAvgPool2d{{1, 3}}(x), {3, 4, 5});
}

TEST_CASE("BatchNorm learns statistics in training and uses them in evaluation") {
  // The channels have means 2 and 20, variances 1 and 100, and unbiased variances twice those.
  const auto x = make({{1, 10}, {3, 30}});
  auto layer = nn::BatchNorm1d<float>{2, {.eps = 0, .momentum = 0.25}}.to(device());

  check_values(layer(x), {-1, -1, 1, 1});
  check_values(layer.running_mean, {0.5, 5});
  check_values(layer.running_var, {1.25, 50.75});
  CHECK(layer.num_batches_tracked.item() == 1);

  layer.eval();
  layer.running_var.copy_(make({4, 25}));
  check_values(layer(x), {0.25, 1, 1.25, 5});
  check_values(layer.running_mean, {0.5, 5});
  CHECK(layer.num_batches_tracked.item() == 1);
}

TEST_CASE("BatchNorm that tracks nothing uses the batch's statistics in evaluation too") {
  auto layer = nn::BatchNorm2d<float>{1, {.eps = 0, .track_running_stats = false}}.to(device());
  check_values(layer.eval()(make({1, 5}).view({1, 1, 1, 2})), {-1, 1});
}

TEST_CASE("LayerNorm starts as plain standardisation, and is trainable") {
  auto layer = nn::LayerNorm<float>{2, {.eps = 3}}.to(device());
  const auto y = layer(make({{1, 3}, {7, 9}}));
  sum(y).backward();

  check_values(y, {-0.5, 0.5, -0.5, 0.5});
  check_values(layer.weight.grad(), {-1, 1});
  check_values(layer.bias.grad(), {2, 2});
}

TEST_CASE("Dropout acts only in training") {
  const auto x = make({1, 2, 3});
  nn::Sequential<float> model{nn::Dropout{1}};

  check_values(model(x), {0, 0, 0});
  check_values(model.eval()(x), {1, 2, 3});
}

TEST_CASE("a layer that cannot be built or applied says why") {
  CHECK_ERROR(ShapeError, "Conv2d: 3 input channels cannot be divided into 2 groups",
              nn::Conv2d<float>{3, 4, 1, {.groups = 2}});
  CHECK_ERROR(ShapeError, "Conv2d: kernel_size must be from 1", nn::Conv2d<float>{3, 4, 0});
  CHECK_ERROR(ShapeError, "BatchNorm: shape [-1] has a negative size", nn::BatchNorm1d<float>{-1});
  CHECK_ERROR(Error, "Dropout: p must be from 0 to 1, but is 2", nn::Dropout{2});
  CHECK_ERROR(ShapeError,
              "BatchNorm2d: expected an input of shape [N, C, H, W] with C = 3, but got [2, 3]",
              nn::BatchNorm2d<float>{3}(counting({2, 3})));
  CHECK_ERROR(ShapeError, "[N, C] or [N, C, L] with C = 4, but got [2, 3]",
              nn::BatchNorm1d<float>{4}(counting({2, 3})));
}

}  // namespace devsel::test::layers_test
