#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <devsel/tensor/tensor.hpp>

namespace devsel::detail {

/// A parameter and its optimiser state.
struct OptimizerSlot {
  AnyTensor parameter;
  std::int64_t steps = 0;
  std::vector<AnyTensor> moments = {};

  /// Returns the moments, first creating any that are missing as zeros, and moving them all to the
  /// parameter's device in case its module has moved.
  const std::vector<AnyTensor>& moments_on_parameter_device(std::size_t count);
};

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/optim/slot-inl.hpp>
#endif
