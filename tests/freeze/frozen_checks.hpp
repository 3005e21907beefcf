#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <devsel/freeze.hpp>

#include "support/device.hpp"

namespace devsel::test {

/// Within 1e-4 of the largest value.
inline void check_follows(const AnyTensor& frozen, const AnyTensor& eager) {
  double largest = 0;
  for (const double value : values_of(eager))
    largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  check_close(frozen, eager, {0, 1e-4 * largest});
}

/// Freezes a function of one tensor, checks it on other values, and gives its plan.
template <class Function>
std::string checked_plan(Function&& function, const Shape& shape) {
  auto frozen = freeze(function, randn(shape).to(device()));
  INFO(frozen.str());
  for (int run = 0; run < 2; ++run) {
    const auto x = randn(shape).to(device());
    check_follows(frozen(x), function(x));
  }
  return frozen.str();
}

/// The CPU alone has fused kernels.
inline void check_plan_has(const std::string& plan, const std::vector<std::string>& parts) {
  if (device().is_cuda()) return;
  for (const std::string& part : parts) check_contains(plan, part);
}

}  // namespace devsel::test
