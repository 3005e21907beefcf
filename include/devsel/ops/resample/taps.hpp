#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <devsel/backend/common/math.hpp>
#include <devsel/core/integer_math.hpp>
#include <devsel/ops/resample/kernel/filters.hpp>
#include <devsel/ops/resample/kernel/modes.hpp>

namespace devsel::detail {

/// How interpolate resizes one dimension.
struct ResizedAxis {
  int dim;
  std::int64_t inputs;
  std::int64_t outputs;
  double step;  ///< The distance between neighbouring outputs, in input pixels.
  Interpolation mode;
  bool align_corners;
  bool antialias;
  bool is_small_image;  ///< PyTorch has another kernel for these, which rounds differently.
};

/// Which inputs each output of an axis takes, and with what weights.
template <class T>
class TapList {
 public:
  struct Tap {
    std::int64_t output;
    std::int64_t input;
    double weight;
  };

  /// In order of output, and then of input.
  static std::vector<Tap> of(const ResizedAxis& axis) {
    TapList list{axis};
    for (std::int64_t output = 0; output < axis.outputs; ++output) list.add_output(output);
    return std::move(list.taps_);
  }

 private:
  explicit TapList(const ResizedAxis& axis) : axis_{axis} {}

  void add_output(std::int64_t output) {
    switch (axis_.mode) {
      case Interpolation::nearest: return add_nearest(output, 0);
      case Interpolation::nearest_exact: return add_nearest(output, 0.5);
      case Interpolation::area: return add_area(output);
      default: return axis_.antialias ? add_antialiased(output) : add_interpolated(output);
    }
  }

  /// Rounds at the same steps as PyTorch, which decides the pixel when a place is on an edge.
  void add_nearest(std::int64_t output, double offset) {
    double place = (static_cast<double>(output) + offset) * axis_.step;
    if (!axis_.is_small_image) place = static_cast<T>(place - offset) + offset;
    add(output, static_cast<std::int64_t>(static_cast<float>(place)), 1);
  }

  void add_area(std::int64_t output) {
    const std::int64_t first = output * axis_.inputs / axis_.outputs;
    const std::int64_t end = divide_up((output + 1) * axis_.inputs, axis_.outputs);
    for (std::int64_t i = first; i < end; ++i) add(output, i, 1 / static_cast<double>(end - first));
  }

  void add_interpolated(std::int64_t output) {
    const double offset = axis_.align_corners ? 0 : 0.5;
    const double place = ((static_cast<double>(output) + offset) * axis_.step) - offset;
    const std::int64_t below = pixel_at(place);

    for (std::int64_t i = below + 1 - radius(); i <= below + radius(); ++i) {
      add(output, i, filter(place - static_cast<double>(i)));
    }
  }

  /// When shrinking, the filter is widened to cover every input. It is cut off at the ends of the
  /// axis, so the weights are scaled to add up to 1.
  void add_antialiased(std::int64_t output) {
    const double center = (static_cast<double>(output) + 0.5) * axis_.step;
    const double stretch = axis_.step > 1 ? axis_.step : 1;
    const double reach = radius() * stretch;
    const std::int64_t first = larger(pixel_at(center - reach + 0.5), 0);
    const std::int64_t end = smaller(pixel_at(center + reach + 0.5), axis_.inputs);
    const auto weight = [&](std::int64_t i) {
      return filter((static_cast<double>(i) + 0.5 - center) / stretch);
    };

    double total = 0;
    for (std::int64_t i = first; i < end; ++i) total += weight(i);
    for (std::int64_t i = first; i < end; ++i) add(output, i, weight(i) / total);
  }

  static std::int64_t pixel_at(double place) {
    return static_cast<std::int64_t>(math::floor(place));
  }

  int radius() const { return axis_.mode == Interpolation::bicubic ? 2 : 1; }

  double filter(double distance) const {
    if (axis_.mode != Interpolation::bicubic) return linear_filter(distance);
    return axis_.antialias ? CubicFilter{-0.5}(distance) : CubicFilter{}(distance);
  }

  /// An input past either end stands for the one at that end. A weight of 0 is dropped, so that it
  /// cannot meet an infinity.
  void add(std::int64_t output, std::int64_t input, double weight) {
    if (static_cast<T>(weight) == 0) return;
    input = smaller(larger(input, 0), axis_.inputs - 1);

    if (!taps_.empty() && taps_.back().output == output && taps_.back().input == input) {
      taps_.back().weight += weight;
    } else {
      taps_.push_back({output, input, weight});
    }
  }

  ResizedAxis axis_;
  std::vector<Tap> taps_;
};

}  // namespace devsel::detail
