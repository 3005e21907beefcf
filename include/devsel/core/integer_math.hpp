#pragma once

// Arithmetic on sizes, for kernels. Unlike std::min and std::max, device code can call it, and it
// costs no call in a Debug build.

#include <cstdint>

#include <devsel/core/config.hpp>

namespace devsel::detail {

DEVSEL_HOST_DEVICE constexpr std::int64_t smaller(std::int64_t a, std::int64_t b) {
  return a < b ? a : b;
}

DEVSEL_HOST_DEVICE constexpr std::int64_t larger(std::int64_t a, std::int64_t b) {
  return a < b ? b : a;
}

/// How many parts of `unit` it takes to hold `count`, which is not negative.
DEVSEL_HOST_DEVICE constexpr std::int64_t divide_up(std::int64_t count, std::int64_t unit) {
  return (count + unit - 1) / unit;
}

}  // namespace devsel::detail
