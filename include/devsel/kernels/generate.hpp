#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/core/dtype.hpp>
#include <devsel/kernels/arithmetic.hpp>
#include <devsel/kernels/math.hpp>
#include <devsel/kernels/op_list.hpp>
#include <devsel/kernels/philox.hpp>

namespace devsel::detail {

/// out[i] = generator(i), for a contiguous `out`.
template <class Generator, Element T>
  requires requires { typename Generator::template Of<T>; }
struct Generate {
  T* out;
  std::int64_t count;
  typename Generator::template Of<T> generator;
};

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

/// A multiple of T's precision in [0, 1). No rounding is involved, so every device agrees.
template <std::floating_point T>
DEVSEL_HOST_DEVICE T unit_interval(std::uint64_t bits) {
  if constexpr (std::same_as<T, float>) {
    return static_cast<float>(static_cast<std::int32_t>(bits >> 40)) * 0x1p-24F;
  } else {
    return static_cast<double>(static_cast<std::int64_t>(bits >> 11)) * 0x1p-53;
  }
}

struct Uniform {
  template <std::floating_point T>
  struct Of {
    RandomSequence random;
    T shift = 0;  ///< Added before scaling, so that no device can fuse the two and round apart.
    T scale = 1;

    DEVSEL_HOST_DEVICE T operator()(std::int64_t index) const {
      return (unit_interval<T>(random.at(index).low) + shift) * scale;
    }
  };
};

/// cos(2 pi turns), for a value of `unit_interval`.
DEVSEL_HOST_DEVICE double cos_of_turns(double turns) {
  return math::cos(6.283185307179586 * turns);
}

/// Within 1.5e-7. libm's would keep the CPU's loop from vectorising.
DEVSEL_HOST_DEVICE float cos_of_turns(float turns) {
  // It is the sine of an angle within a quarter turn of zero, where the Taylor series is short.
  const float y = 6.2831853F * (math::abs(turns - 0.5F) - 0.25F);
  const float square = y * y;
  float series = (1 / 39916800.0F) - (square * (1 / 6227020800.0F));
  series = (1 / 362880.0F) - (square * series);
  series = (1 / 5040.0F) - (square * series);
  series = (1 / 120.0F) - (square * series);
  series = (1 / 6.0F) - (square * series);
  return y - (y * square * series);
}

/// The standard normal distribution, by the Box-Muller transform.
struct Normal {
  template <std::floating_point T>
  struct Of {
    RandomSequence random;

    DEVSEL_HOST_DEVICE T operator()(std::int64_t index) const {
      const RandomBits bits = random.at(index);
      const T radius = math::sqrt(-2 * math::log(1 - unit_interval<T>(bits.low)));
      return radius * cos_of_turns(unit_interval<T>(bits.high));
    }
  };
};

/// Integers from `low` up to, but without, `low + range`. The bias is below range / 2^64.
struct UniformInteger {
  template <Element T>
  struct Of {
    RandomSequence random;
    std::int64_t low;
    std::uint64_t range;

    DEVSEL_HOST_DEVICE T operator()(std::int64_t index) const {
      return static_cast<T>(Add{}(low, static_cast<std::int64_t>(random.at(index).low % range)));
    }
  };
};

using GenerateOps = FunctorOps<Generate, Progression, Uniform, Normal, UniformInteger>;

}  // namespace devsel::detail
