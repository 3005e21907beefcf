#pragma once

// Arithmetic on sizes, for kernels. Unlike std::min and std::max, these functions can be called
// from device code, and are inlined even in a Debug build.

#include <cstdint>

#include <devsel/core/config.hpp>

namespace devsel::detail {

DEVSEL_HOST_DEVICE constexpr std::int64_t smaller(std::int64_t a, std::int64_t b) {
  return a < b ? a : b;
}

DEVSEL_HOST_DEVICE constexpr std::int64_t larger(std::int64_t a, std::int64_t b) {
  return a < b ? b : a;
}

/// `count / unit`, rounded up. `count` must not be negative.
DEVSEL_HOST_DEVICE constexpr std::int64_t divide_up(std::int64_t count, std::int64_t unit) {
  return (count + unit - 1) / unit;
}

}  // namespace devsel::detail
