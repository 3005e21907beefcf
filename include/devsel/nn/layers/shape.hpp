#pragma once

// Layers that only move elements.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <devsel/nn/module/module.hpp>
#include <devsel/ops/shape/pad.hpp>
#include <devsel/ops/shape/rearrange.hpp>

namespace devsel {
namespace detail {

enum class PadKind : std::uint8_t { zero, constant, reflection, replication, circular };

template <PadKind Kind, int Axes>
struct PadLayer : nn::Module<PadLayer<Kind, Axes>> {
  std::vector<Integer> padding;  ///< As `pad` takes it.
  double value;

  explicit PadLayer(std::integral auto each_side, double fill = 0)
      : padding(std::size_t{2} * Axes, each_side), value{fill} {}

  explicit PadLayer(const Shape& amounts, double fill = 0)
      : padding(amounts.begin(), amounts.end()), value{fill} {
    if (amounts.dim() != 2 * Axes)
      fail<ShapeError>("{}: expected {} amounts, but got {}", PadLayer::type_name(), 2 * Axes,
                       amounts);
  }

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    constexpr PadMode modes[] = {PadMode::constant, PadMode::constant, PadMode::reflect,
                                 PadMode::replicate, PadMode::circular};
    return pad(x, padding, {modes[static_cast<int>(Kind)], value});
  }

  std::string type_name() const override {
    constexpr const char* names[] = {"Zero", "Constant", "Reflection", "Replication", "Circular"};
    return fmt::format("{}Pad{}d", names[static_cast<int>(Kind)], Axes);
  }

  std::string extra_repr() const override {
    const std::string amounts =
        python_tuple(std::vector<std::int64_t>(padding.begin(), padding.end()));
    return Kind == PadKind::constant ? fmt::format("padding={}, value={}", amounts, value)
                                     : amounts;
  }
};

}  // namespace detail

namespace nn {

// Each takes one amount for every side, or a list of them: `ReflectionPad2d{{1, 1, 2, 0}}`.
using ZeroPad1d = detail::PadLayer<detail::PadKind::zero, 1>;
using ZeroPad2d = detail::PadLayer<detail::PadKind::zero, 2>;
using ZeroPad3d = detail::PadLayer<detail::PadKind::zero, 3>;
using ConstantPad1d = detail::PadLayer<detail::PadKind::constant, 1>;
using ConstantPad2d = detail::PadLayer<detail::PadKind::constant, 2>;
using ConstantPad3d = detail::PadLayer<detail::PadKind::constant, 3>;
using ReflectionPad1d = detail::PadLayer<detail::PadKind::reflection, 1>;
using ReflectionPad2d = detail::PadLayer<detail::PadKind::reflection, 2>;
using ReflectionPad3d = detail::PadLayer<detail::PadKind::reflection, 3>;
using ReplicationPad1d = detail::PadLayer<detail::PadKind::replication, 1>;
using ReplicationPad2d = detail::PadLayer<detail::PadKind::replication, 2>;
using ReplicationPad3d = detail::PadLayer<detail::PadKind::replication, 3>;
using CircularPad1d = detail::PadLayer<detail::PadKind::circular, 1>;
using CircularPad2d = detail::PadLayer<detail::PadKind::circular, 2>;
using CircularPad3d = detail::PadLayer<detail::PadKind::circular, 3>;

struct PixelShuffle : Module<PixelShuffle> {
  std::int64_t upscale_factor;

  explicit PixelShuffle(std::int64_t factor) : upscale_factor{factor} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return pixel_shuffle(x, upscale_factor);
  }

  std::string extra_repr() const override {
    return fmt::format("upscale_factor={}", upscale_factor);
  }
};

struct PixelUnshuffle : Module<PixelUnshuffle> {
  std::int64_t downscale_factor;

  explicit PixelUnshuffle(std::int64_t factor) : downscale_factor{factor} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return pixel_unshuffle(x, downscale_factor);
  }

  std::string extra_repr() const override {
    return fmt::format("downscale_factor={}", downscale_factor);
  }
};

struct Unflatten : Module<Unflatten> {
  std::int64_t dim;
  Shape unflattened_size;

  Unflatten(std::int64_t along, const Shape& sizes) : dim{along}, unflattened_size{sizes} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return x.unflatten(dim, unflattened_size);
  }

  std::string extra_repr() const override {
    return fmt::format("dim={}, unflattened_size={}", dim, detail::python_tuple(unflattened_size));
  }
};

}  // namespace nn
}  // namespace devsel
