#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/graph/aten/resampling.hpp>
#include <devsel/ops/resample/grid_sample.hpp>
#include <devsel/ops/resample/interpolate.hpp>

namespace devsel::detail::graph::aten {

template <Interpolation Mode, bool Antialias = false>
void add_upsampling(Table& table, std::string_view names) {
  const std::string signature = fmt::format(
      "{}(input, output_size, align_corners=False, scale_factors=None, scales=None, scales_d=None, "
      "scales_h=None, scales_w=None)",
      names);
  using Scale = std::optional<double>;
  table.add(signature,
            []<class T>(In<T> x, const Ints& size, bool align_corners, std::vector<double> scales,
                        Scale length, Scale depth, Scale height, Scale width) {
              for (const Scale scale : {length, depth, height, width}) {
                if (scale) scales.push_back(*scale);
              }
              InterpolateOptions options{
                  .mode = Mode, .align_corners = align_corners, .antialias = Antialias};
              if (scales.empty()) {
                options.size = size;
              } else {
                options.scale_factor = scales;
              }

              // Some overloads take both the scales and the size that follows from them.
              Tensor<T> y = interpolate(x, options);
              if (!size.empty() && y.shape().without(0).without(0) != Shape{size})
                throw ShapeError("interpolate: the scales do not give the size");
              return y;
            });
}

DEVSEL_INLINE void add_resampling(Table& table) {
  using enum Interpolation;
  add_upsampling<nearest>(table, "upsample_nearest1d|upsample_nearest2d|upsample_nearest3d");
  add_upsampling<nearest_exact>(
      table, "_upsample_nearest_exact1d|_upsample_nearest_exact2d|_upsample_nearest_exact3d");
  add_upsampling<Interpolation::linear>(table, "upsample_linear1d");
  add_upsampling<bilinear>(table, "upsample_bilinear2d");
  add_upsampling<trilinear>(table, "upsample_trilinear3d");
  add_upsampling<bicubic>(table, "upsample_bicubic2d");
  add_upsampling<bilinear, true>(table, "_upsample_bilinear2d_aa");
  add_upsampling<bicubic, true>(table, "_upsample_bicubic2d_aa");

  table.add(
      "grid_sampler|grid_sampler_2d|grid_sampler_3d(input, grid, interpolation_mode, padding_mode, "
      "align_corners)",
      []<class T>(In<T> x, In<T> grid, const Value& mode, const Value& padding,
                  bool align_corners) {
        constexpr Interpolation modes[] = {bilinear, nearest, bicubic};
        return grid_sample(
            x, grid,
            {modes[enumerator<int>(mode, {"bilinear", "nearest", "bicubic"})],
             enumerator<GridPadding>(padding, {"zeros", "border", "reflection"}), align_corners});
      });
  table.add("affine_grid_generator(theta, size, align_corners)",
            []<class T>(In<T> theta, const Shape& size, bool align_corners) {
              return affine_grid(theta, size, {align_corners});
            });
}

}  // namespace devsel::detail::graph::aten
