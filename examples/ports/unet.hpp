#pragma once

// A U-Net that labels each pixel of a picture as background, disc or square.

#include <cstddef>
#include <cstdint>
#include <utility>

#include <devsel/device.hpp>

namespace example::unet {

namespace ds = devsel;
namespace nn = ds::nn;
using Tensor = ds::Tensor<float>;

struct Config {
  std::int64_t batch = 8;
  std::int64_t side = 64;
  std::int64_t width = 16;  ///< The channels at full resolution.
};

inline constexpr Config tiny{.batch = 2, .side = 8, .width = 4};

inline nn::Sequential<float> double_conv(std::int64_t in, std::int64_t out) {
  return {nn::Conv2d<float>{in, out, 3, {.padding = "same", .bias = false}},
          nn::GroupNorm<float>{4, out},
          nn::ReLU{},
          nn::Conv2d<float>{out, out, 3, {.padding = "same", .bias = false}},
          nn::GroupNorm<float>{4, out},
          nn::ReLU{}};
}

struct UNet : nn::Module<UNet> {
  nn::Sequential<float> down1, down2, bottom;
  nn::ConvTranspose2d<float> widen2;
  nn::Sequential<float> up2;
  nn::Conv2d<float> narrow1;
  nn::Sequential<float> up1;
  nn::Conv2d<float> head;

  explicit UNet(std::int64_t width)
      : down1(double_conv(1, width)),
        down2(double_conv(width, 2 * width)),
        bottom(double_conv(2 * width, 4 * width)),
        widen2{4 * width, 2 * width, 2, {.stride = 2}},
        up2(double_conv(4 * width, 2 * width)),
        narrow1{2 * width, width, 1},
        up1(double_conv(2 * width, width)),
        head{width, 3, 1} {}

  /// One level grows by a transposed convolution and the other by interpolation, to show both.
  Tensor forward(const Tensor& images) const {
    const Tensor fine = down1(images);
    const Tensor coarse = down2(ds::max_pool2d(fine, 2));
    Tensor x = bottom(ds::max_pool2d(coarse, 2));
    x = up2(ds::cat({coarse, widen2(x)}, 1));
    x = ds::interpolate(narrow1(x), {.scale_factor = 2, .mode = ds::Interpolation::bilinear});
    return head(up1(ds::cat({fine, x}, 1)));
  }

  void members(nn::Members& m) override {
    m.child("down1", down1);
    m.child("down2", down2);
    m.child("bottom", bottom);
    m.child("widen2", widen2);
    m.child("up2", up2);
    m.child("narrow1", narrow1);
    m.child("up1", up1);
    m.child("head", head);
  }
};

/// A disc and a square of one brightness on a striped ground, so that only their shapes differ.
inline std::pair<Tensor, ds::Tensor<std::int64_t>> pictures(const Config& config, std::int64_t step,
                                                            ds::Device device) {
  const std::int64_t side = config.side;
  const auto number = (ds::arange(config.batch, device) + (step * config.batch)).view(-1, 1, 1);
  const auto grid = ds::meshgrid({ds::arange(side, device), ds::arange(side, device)});
  const auto from = [&](std::size_t axis, std::int64_t multiplier) {
    return grid[axis] - (number * multiplier % side);
  };

  const auto disc = ds::square(from(0, 13)) + ds::square(from(1, 29)) <= side * side / 25;
  const auto square = ds::maximum(ds::abs(from(0, 37)), ds::abs(from(1, 7))) <= side / 6;
  const auto labels = ds::where(disc, 1, ds::where(square, 2, 0));
  const Tensor stripes = ds::sin((from(0, 3) + (from(1, 5) * 3)).to<float>()) * 0.3;
  return {((labels > 0).to<float>() + stripes).unsqueeze(1), labels};
}

struct Training {
  Config config;
  ds::Device device;
  UNet model = UNet{config.width}.to(device);
  ds::optim::RMSprop optimizer{model.parameters(), {.lr = 1e-4, .eps = 1e-4, .momentum = 0.9}};
  Tensor class_weights = ds::tensor({1, 3, 3}, device);

  Tensor step(std::int64_t number) {
    const auto [images, labels] = pictures(config, number, device);
    optimizer.zero_grad();
    const Tensor loss = ds::cross_entropy(model(images), labels, {.weight = class_weights});
    loss.backward();
    optimizer.step();
    return loss.detach();
  }
};

}  // namespace example::unet
