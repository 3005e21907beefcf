#pragma once

#include <cstdint>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/backend/common/generate.hpp>
#include <devsel/backend/common/op_list.hpp>

namespace devsel::detail {

struct Progression {
  template <Number T>
  struct Of {
    Wide<T> start;
    Wide<T> step;

    DEVSEL_HOST_DEVICE T operator()(std::int64_t index) const {
      return static_cast<T>(Add{}(start, Mul{}(step, static_cast<Wide<T>>(index))));
    }
  };
};

using FactoryKernels = FunctorOps<Generate, Progression>;

}  // namespace devsel::detail
