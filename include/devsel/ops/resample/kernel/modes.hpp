#pragma once

#include <cstddef>
#include <string_view>

namespace devsel {

/// How a value is taken from between pixels. linear, bilinear and trilinear are for 1, 2 and 3
/// spatial dimensions, and bicubic is for 2.
enum class Interpolation { nearest, nearest_exact, linear, bilinear, trilinear, bicubic, area };

/// The mode's name in PyTorch.
constexpr std::string_view to_string(Interpolation mode) {
  constexpr std::string_view names[] = {"nearest",   "nearest-exact", "linear", "bilinear",
                                        "trilinear", "bicubic",       "area"};
  return names[static_cast<std::size_t>(mode)];
}

/// What grid_sample finds outside the image.
enum class GridPadding { zeros, border, reflection };

}  // namespace devsel
