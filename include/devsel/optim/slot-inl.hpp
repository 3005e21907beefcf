#pragma once

#include <cstddef>
#include <vector>

#include <devsel/optim/slot.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel::detail {

DEVSEL_INLINE const std::vector<AnyTensor>& OptimizerSlot::moments_on_parameter_device(
    std::size_t count) {
  while (moments.size() < count) {
    const Handle zeros =
        allocate("optimizer", parameter.shape(), parameter.dtype(), parameter.device());
    fill_with_float("optimizer", *zeros, 0);
    moments.emplace_back(zeros);
  }
  for (AnyTensor& moment : moments) moment = moment.to(parameter.device());
  return moments;
}

}  // namespace devsel::detail
