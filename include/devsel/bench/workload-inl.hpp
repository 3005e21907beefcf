#pragma once

#include <devsel/bench/timing.hpp>
#include <devsel/bench/workload.hpp>
#include <devsel/core/device.hpp>
#include <devsel/ops/factories/factories.hpp>

namespace devsel::detail::bench {

DEVSEL_INLINE AnyTensor Workload::result_on(Device device) const {
  const AnyTensor result = call_(device, inputs_on(device));
  return result.defined() ? copy_to(DeviceType::cpu, result.detach()) : result;
}

DEVSEL_INLINE Workload::Timing Workload::time_on(Device device, const Sampling& sampling) const {
  const Tensors inputs = inputs_on(device);
  const auto call = [&] { call_(device, inputs); };
  return devsel::bench::time(device, call, sampling);
}

DEVSEL_INLINE Workload::Timing Workload::time_with_transfers(Device device,
                                                             const Sampling& sampling) const {
  const auto round_trip = [&] {
    const AnyTensor result = call_(device, inputs_on(device));
    if (result.defined()) (void)result.cpu();
  };
  return devsel::bench::time(device, round_trip, sampling);
}

DEVSEL_INLINE AnyTensor Workload::copy_to(Device device, const AnyTensor& tensor) {
  return tensor.device() == resolve(device) ? tensor.clone() : tensor.to(device);
}

DEVSEL_INLINE Workload::Tensors Workload::inputs_on(Device device) const {
  Tensors copies;
  copies.reserve(inputs_.size());
  for (const AnyTensor& input : inputs_) copies.push_back(copy_to(device, input));
  return copies;
}

}  // namespace devsel::detail::bench
