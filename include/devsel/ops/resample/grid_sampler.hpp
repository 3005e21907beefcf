#pragma once

#include <cstdint>

#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/indexing/gather_scatter.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/ops/resample/cpu.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

/// Samples inputs of one shape at the points of one grid. It records no gradient.
template <class T>
class GridSampler {
 public:
  static constexpr const char* op = "grid_sample";

  /// `axis` has the settings that all the axes share.
  GridSampler(const Shape& input, const Tensor<T>& grid, GridAxis axis)
      : input_{input}, grid_{as_contiguous(op, grid)}, axis_{axis} {}

  Tensor<T> forward(const Tensor<T>& x) const { return apply(x, list_taps(no_axis)); }

  Tensor<T> input_gradient(const Tensor<T>& grad) const {
    const Taps taps = list_taps(no_axis);
    const Tensor<T> incoming = grad.flatten(2);

    // The extra pixel takes the taps that count for nothing.
    const Tensor<T> total = filled<T>(op, {input_[0], input_[1], image_size() + 1}, 0, device());
    for (std::int64_t i = 0; i < taps.pixels.size(0); ++i) {
      scatter_add_into(op, total, 2, taps.pixels[i].expand(incoming.shape()),
                       incoming * taps.weights[i]);
    }
    return total.narrow(2, 0, image_size()).clone().view(input_);
  }

  /// The derivative along an axis is itself a sample, with the derivatives of the weights.
  Tensor<T> grid_gradient(const Tensor<T>& x, const Tensor<T>& grad) const {
    Tensor<T> out = allocate<T>(op, grid_->shape(), device());
    for (int axis = 0; axis < axes(); ++axis) {
      out.select(-1, axis).copy_(sum(grad * apply(x, list_taps(axis)), 1));
    }
    return out;
  }

 private:
  static constexpr int no_axis = -1;

  /// Both are [taps, N, 1, points].
  struct Taps {
    Tensor<std::int64_t> pixels;
    Tensor<T> weights;
  };

  Device device() const { return grid_->device(); }
  int axes() const { return input_.dim() - 2; }
  std::int64_t image_size() const { return input_.product(2, input_.dim()); }
  std::int64_t points() const { return grid_->shape().product(1, axes() + 1); }

  /// Axes are numbered as in the grid, from the last dimension back.
  GridAxis axis(int number, int differentiated) const {
    if (number >= axes()) return {1, 1, GridPadding::zeros, true};
    return {input_[-1 - number], axis_.taps, axis_.padding, axis_.align_corners,
            number == differentiated};
  }

  Taps list_taps(int differentiated) const {
    const GridAxis depth = axis(2, differentiated);
    const std::int64_t count = std::int64_t{depth.taps} * axis_.taps * axis_.taps;
    const Shape shape{count, input_[0], 1, points()};
    Taps taps{allocate<std::int64_t>(op, shape, device()), allocate<T>(op, shape, device())};

    Launch launch{op, device()};
    launch.run(ListTaps<T>{{input_[0] * points(), 1, 8 * count},
                           launch.write(taps.pixels),
                           launch.write(taps.weights),
                           launch.read(*grid_),
                           axes(),
                           axis(0, differentiated),
                           axis(1, differentiated),
                           depth});
    return taps;
  }

  Tensor<T> apply(const Tensor<T>& x, const Taps& taps) const {
    const Tensor<T> in = as_contiguous(op, x);
    Tensor<T> out = allocate<T>(op, grid_->shape().without(-1).with(1, input_[1]), device());

    Launch launch{op, device()};
    launch.run(ApplyTaps<T>{{input_[0] * input_[1], points(), taps.pixels.size(0)},
                            launch.write(out),
                            launch.read(in),
                            launch.read(taps.pixels),
                            launch.read(taps.weights),
                            input_[0],
                            input_[1],
                            image_size()});
    return out;
  }

  Shape input_;
  Saved<T> grid_;
  GridAxis axis_;
};

}  // namespace devsel::detail
