#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/map.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/core/fault.hpp>

namespace devsel::detail {

/// Makes a negative index count from the end. One that is out of range is reported, and gives 0.
struct WrapIndex {
  std::int64_t size;
  FaultReporter faults;

  template <std::same_as<std::int64_t> T>
  DEVSEL_HOST_DEVICE T operator()(T index) const {
    if (index < 0 && index >= -size) return index + size;
    return faults.in_range(index, size) ? index : 0;
  }
};

using SubscriptKernels = FunctorOps<Map, WrapIndex>;

}  // namespace devsel::detail
