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

/// Each half counts from its own end, so that both ends are exact.
struct EvenlySpaced {
  template <FloatingPoint T>
  struct Of {
    double start;
    double end;
    double intervals;

    DEVSEL_HOST_DEVICE T operator()(std::int64_t index) const {
      const auto position = static_cast<double>(index);
      const double step = (end - start) / intervals;
      return static_cast<T>(math::select(2 * position <= intervals, start + (step * position),
                                         end - (step * (intervals - position))));
    }
  };
};

using FactoryKernels = FunctorOps<Generate, Progression, EvenlySpaced>;

}  // namespace devsel::detail
