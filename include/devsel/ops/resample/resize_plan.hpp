#pragma once

#include <cstdint>

#include <devsel/core/option_checks.hpp>
#include <devsel/ops/resample/interpolate_options.hpp>
#include <devsel/ops/resample/taps.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel::detail {

/// Checks interpolate's arguments, and works out how each axis is resized.
template <class T>
class ResizePlan {
 public:
  static constexpr const char* op = "interpolate";

  ResizePlan(const Shape& input, const InterpolateOptions& options)
      : input_{input}, output_{input}, options_{options} {
    check_input();
    check_mode();
    check_target();
    for (int dim = 2; dim < input.dim(); ++dim) output_[dim] = output_size(dim);
    check_shape(op, output_, dtype_of<T>);
  }

  ResizedAxis axis(int dim) const {
    return {.dim = dim,
            .inputs = input_[dim],
            .outputs = output_[dim],
            .step = step(dim),
            .mode = options_.mode,
            .align_corners = options_.align_corners,
            .antialias = options_.antialias,
            .is_small_image = is_small_image()};
  }

  /// A scale factor such as 1.1 may leave a size as it is. PyTorch then still moves the pixels, but
  /// only in some modes.
  bool changes(int dim) const {
    if (input_[dim] != output_[dim]) return true;
    const bool may_move =
        is_nearest() || (options_.mode == Interpolation::bicubic && !options_.antialias);
    return may_move && step(dim) != 1;
  }

 private:
  bool is_nearest() const {
    return options_.mode == Interpolation::nearest || options_.mode == Interpolation::nearest_exact;
  }

  void check_input() const {
    if (input_.dim() < 3 || input_.dim() > 5) {
      fail<ShapeError>(
          "{}: expected an input of shape [N, C, L], [N, C, H, W] or [N, C, D, H, W], but got {}",
          op, input_);
    }
    if (input_.product(2, input_.dim()) == 0) {
      fail<ShapeError>("{}: an input of shape {} has no pixels", op, input_);
    }
  }

  void check_mode() const {
    const Interpolation mode = options_.mode;
    const bool is_for_images = mode == Interpolation::bilinear || mode == Interpolation::bicubic;
    if (options_.antialias && !is_for_images) {
      fail<Error>("{}: antialias needs mode bilinear or bicubic, not {}", op, to_string(mode));
    }
    if (is_nearest() || mode == Interpolation::area) {
      if (!options_.align_corners) return;
      fail<Error>("{}: align_corners has no meaning in mode {}", op, to_string(mode));
    }

    int dims = mode == Interpolation::linear ? 3 : 5;
    if (is_for_images) dims = 4;
    if (input_.dim() != dims) {
      fail<ShapeError>("{}: mode {} needs an input with {} dimensions, but got shape {}", op,
                       to_string(mode), dims, input_);
    }
  }

  void check_target() const {
    const bool has_size = !options_.size.empty();
    if (has_size != options_.scale_factor.empty()) {
      fail<Error>("{}: give exactly one of size and scale_factor", op);
    }
    if (has_size && options_.recompute_scale_factor) {
      fail<Error>("{}: recompute_scale_factor needs a scale_factor, and not a size", op);
    }

    const bool is_list = has_size ? options_.size.is_list() : options_.scale_factor.is_list();
    const int count = options_.size.count() + options_.scale_factor.count();
    if (is_list && count != input_.dim() - 2) {
      fail<ShapeError>(
          "{}: {} is a list of {}, but an input of shape {} needs one number or a list of {}", op,
          has_size ? "size" : "scale_factor", count, input_, input_.dim() - 2);
    }
  }

  std::int64_t output_size(int dim) const {
    if (!options_.size.empty()) {
      check_at_least(op, "size", options_.size[dim - 2], 1);
      return options_.size[dim - 2];
    }

    const double factor = options_.scale_factor[dim - 2];
    check_finite_not_negative(op, "scale_factor", factor);
    const double size = static_cast<double>(input_[dim]) * factor;
    if (size < 1 || size >= 0x1p62) {
      fail<ShapeError>("{}: scale_factor {} gives dimension {} of shape {} a size of {}", op,
                       factor, dim, input_, math::floor(size));
    }
    return static_cast<std::int64_t>(size);
  }

  double step(int dim) const {
    const auto inputs = static_cast<double>(input_[dim]);
    const auto outputs = static_cast<double>(output_[dim]);
    if (options_.align_corners) return outputs > 1 ? (inputs - 1) / (outputs - 1) : 0;

    const bool uses_factor = options_.size.empty() && !options_.recompute_scale_factor;
    const double exact = uses_factor ? 1 / options_.scale_factor[dim - 2] : inputs / outputs;
    return is_nearest() ? nearest_step(dim, exact) : exact;
  }

  bool is_small_image() const { return output_.dim() == 4 && output_[2] + output_[3] <= 128; }

  /// The rounding of the step decides which pixels are nearest. For a small image PyTorch always
  /// rounds to float, and ignores a scale factor that keeps or doubles a size.
  double nearest_step(int dim, double exact) const {
    if (!is_small_image()) return static_cast<T>(exact);

    if (options_.mode == Interpolation::nearest) {
      if (output_[dim] == input_[dim]) return 1;
      if (output_[dim] == 2 * input_[dim]) return 0.5;
    }
    return static_cast<float>(exact);
  }

  Shape input_;
  Shape output_;
  InterpolateOptions options_;
};

}  // namespace devsel::detail
