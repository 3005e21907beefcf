#include <string>
#include <vector>

#include "support/device.hpp"

// The printouts, the keys and the values are those of PyTorch 2.13.

namespace devsel::test::norm_layers_test {

using Keys = std::vector<std::string>;

void check_layer(const nn::ModuleBase& layer, const std::string& printout, const Keys& keys = {}) {
  CHECK(layer.str() == printout);
  CHECK(layer.state_dict().keys() == keys);
}

TEST_CASE("group, instance and RMS normalisation have PyTorch's printouts and keys") {
  check_layer(nn::GroupNorm<float>{2, 4}, "GroupNorm(2, 4, eps=1e-05, affine=True, bias=True)",
              {"weight", "bias"});
  check_layer(nn::GroupNorm<float>{2, 4, {.bias = false}},
              "GroupNorm(2, 4, eps=1e-05, affine=True, bias=False)", {"weight"});
  check_layer(nn::GroupNorm<double>{1, 3, {.eps = 0.5, .affine = false}},
              "GroupNorm(1, 3, eps=0.5, affine=False, bias=False)");

  check_layer(nn::RMSNorm<float>{576, {.eps = 1e-5}},
              "RMSNorm((576,), eps=1e-05, elementwise_affine=True)", {"weight"});
  check_layer(nn::RMSNorm<float>{{2, 3}, {.elementwise_affine = false}},
              "RMSNorm((2, 3), eps=None, elementwise_affine=False)");

  const Keys all{"weight", "bias", "running_mean", "running_var", "num_batches_tracked"};
  check_layer(nn::InstanceNorm2d<float>{3},
              "InstanceNorm2d(3, eps=1e-05, momentum=0.1, affine=False, bias=False, "
              "track_running_stats=False)");
  check_layer(nn::InstanceNorm1d<float>{2, {.affine = true, .track_running_stats = true}},
              "InstanceNorm1d(2, eps=1e-05, momentum=0.1, affine=True, bias=True, "
              "track_running_stats=True)",
              all);
  check_layer(
      nn::BatchNorm3d<float>{3},
      "BatchNorm3d(3, eps=1e-05, momentum=0.1, affine=True, bias=True, track_running_stats=True)",
      all);
}

TEST_CASE("Upsample has PyTorch's printout") {
  check_layer(nn::Upsample{{.scale_factor = 2}}, "Upsample(scale_factor=2.0, mode='nearest')");
  check_layer(nn::Upsample{{.scale_factor = {2, 1.5}, .mode = Interpolation::bilinear}},
              "Upsample(scale_factor=(2.0, 1.5), mode='bilinear')");
  check_layer(nn::Upsample{{.size = 5}}, "Upsample(size=5, mode='nearest')");
  check_layer(nn::Upsample{{.size = {2, 3}, .mode = Interpolation::nearest_exact}},
              "Upsample(size=(2, 3), mode='nearest-exact')");
}

TEST_CASE("Upsample applies its options") {
  nn::Sequential<float> model{
      nn::Upsample{{.size = 5, .mode = Interpolation::linear, .align_corners = true}}};
  check_values(model(counting({1, 1, 2})), {0, 0.25, 0.5, 0.75, 1});
}

TEST_CASE("GroupNorm and RMSNorm start with no scaling, and are trainable") {
  auto groups = nn::GroupNorm<float>{2, 4, {.eps = 3}}.to(device());
  const auto y = groups(make({{1, 3, 9, 7}, {0, 2, 4, 6}}));
  sum(y).backward();
  check_values(y, {-0.5, 0.5, 0.5, -0.5, -0.5, 0.5, -0.5, 0.5});
  check_values(groups.weight.grad(), {-1, 1, 0, 0});
  check_values(groups.bias.grad(), {2, 2, 2, 2});

  auto rms = nn::RMSNorm<float>{2, {.eps = 11}}.to(device());
  const auto z = rms(make({1, 3}));
  sum(z).backward();
  check_values(z, {0.25, 0.75});
  check_values(rms.weight.grad(), {0.25, 0.75});
}

TEST_CASE("InstanceNorm learns the mean of its samples' statistics, and uses it in evaluation") {
  // The samples have means 2 and 20, and unbiased variances 2 and 200.
  const auto x = make({{1, 3}, {10, 30}}).view({2, 1, 2});
  auto layer =
      nn::InstanceNorm1d<float>{1, {.eps = 0, .momentum = 0.5, .track_running_stats = true}}.to(
          device());

  check_values(layer(x), {-1, 1, -1, 1});
  check_values(layer.running_mean, {5.5});
  check_values(layer.running_var, {51});
  CHECK(layer.num_batches_tracked.item() == 0);

  layer.running_var.fill_(4);
  check_values(layer.eval()(x), {-2.25, -1.25, 2.25, 12.25});
  check_values(layer.running_mean, {5.5});
}

TEST_CASE("InstanceNorm takes a single sample, and by default always uses its statistics") {
  const auto image = make({1, 5}).view({1, 1, 2});
  const auto y = nn::InstanceNorm2d<float>{1, {.eps = 0}}.eval()(image);
  CHECK(y.shape() == image.shape());
  check_values(y, {-1, 1});
  check_values(nn::InstanceNorm3d<float>{1, {.eps = 0}}(image.view({1, 1, 2, 1, 1})), {-1, 1});
}

TEST_CASE("BatchNorm3d normalises volumes across the batch") {
  auto layer = nn::BatchNorm3d<float>{1, {.eps = 0}}.to(device());
  check_values(layer(make({1, 5}).view({2, 1, 1, 1, 1})), {-1, 1});
  check_values(layer.running_mean, {0.3});
}

TEST_CASE("a normalisation layer that cannot be built or applied says why") {
  CHECK_ERROR(ShapeError, "GroupNorm: 4 channels cannot be divided into 3 groups",
              nn::GroupNorm<float>{3, 4});
  CHECK_ERROR(Error, "GroupNorm: num_groups must be at least 1", nn::GroupNorm<float>{0, 4});
  CHECK_ERROR(Error, "RMSNorm: eps must be", nn::RMSNorm<float>{4, {.eps = -1}});
  CHECK_ERROR(Error, "InstanceNorm: momentum must be",
              nn::InstanceNorm1d<float>{4, {.momentum = 2}});
  CHECK_ERROR(
      ShapeError,
      "InstanceNorm2d: expected an input of shape [N, C, H, W] or [C, H, W], but got [2, 3]",
      nn::InstanceNorm2d<float>{3}(counting({2, 3})));
  CHECK_ERROR(ShapeError, "BatchNorm3d: expected an input of shape [N, C, D, H, W] with C = 3",
              nn::BatchNorm3d<float>{3}(counting({2, 3})));
}

}  // namespace devsel::test::norm_layers_test
