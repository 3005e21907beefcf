#pragma once

#include <cstdint>

#include <devsel/device.hpp>

// ResNet-18 (He et al., 2015), with the member names of timm and torchvision.

namespace example::resnet {

namespace ds = devsel;
namespace nn = devsel::nn;
using Tensor = ds::Tensor<float>;

struct BasicBlock : nn::Module<BasicBlock> {
  nn::Conv2d<float> conv1;
  nn::BatchNorm2d<float> bn1;
  nn::Conv2d<float> conv2;
  nn::BatchNorm2d<float> bn2;
  nn::Sequential<float> downsample;  ///< Empty, and so the identity, if the shape does not change.

  BasicBlock(std::int64_t in, std::int64_t out, std::int64_t stride)
      : conv1{in, out, 3, {.stride = stride, .padding = 1, .bias = false}},
        bn1{out},
        conv2{out, out, 3, {.padding = 1, .bias = false}},
        bn2{out} {
    if (stride == 1 && in == out) return;
    downsample.append(nn::Conv2d<float>{in, out, 1, {.stride = stride, .bias = false}});
    downsample.append(nn::BatchNorm2d<float>{out});
  }

  Tensor forward(const Tensor& x) const {
    const Tensor hidden = ds::relu(bn1(conv1(x)));
    return ds::relu(bn2(conv2(hidden)) + downsample(x));
  }

  void members(nn::Members& m) override {
    m.child("conv1", conv1);
    m.child("bn1", bn1);
    m.child("conv2", conv2);
    m.child("bn2", bn2);
    m.child("downsample", downsample);
  }
};

inline nn::Sequential<float> make_layer(std::int64_t in, std::int64_t out, std::int64_t stride) {
  return {BasicBlock{in, out, stride}, BasicBlock{out, out, 1}};
}

struct ResNet18 : nn::Module<ResNet18> {
  nn::Conv2d<float> conv1;
  nn::BatchNorm2d<float> bn1;
  nn::MaxPool2d maxpool{3, {.stride = 2, .padding = 1}};
  nn::Sequential<float> layer1, layer2, layer3, layer4;
  nn::AdaptiveAvgPool2d global_pool{1};
  nn::Linear<float> fc;

  explicit ResNet18(std::int64_t width = 64, std::int64_t classes = 1000)
      : conv1{3, width, 7, {.stride = 2, .padding = 3, .bias = false}},
        bn1{width},
        layer1(make_layer(width, width, 1)),
        layer2(make_layer(width, 2 * width, 2)),
        layer3(make_layer(2 * width, 4 * width, 2)),
        layer4(make_layer(4 * width, 8 * width, 2)),
        fc{8 * width, classes} {}

  /// From normalised images, [N, 3, H, W], to the logits of ImageNet's classes.
  Tensor forward(const Tensor& images) const {
    Tensor x = maxpool(ds::relu(bn1(conv1(images))));
    x = layer4(layer3(layer2(layer1(x))));
    return fc(global_pool(x).flatten(1));
  }

  void members(nn::Members& m) override {
    m.child("conv1", conv1);
    m.child("bn1", bn1);
    m.child("maxpool", maxpool);
    m.child("layer1", layer1);
    m.child("layer2", layer2);
    m.child("layer3", layer3);
    m.child("layer4", layer4);
    m.child("global_pool", global_pool);
    m.child("fc", fc);
  }
};

}  // namespace example::resnet
