#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/backend/common/generate.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/ops/random/kernel/philox.hpp>

namespace devsel::detail {

/// Maps random bits to a multiple of 2^-24 (float) or 2^-53 (double) in [0, 1). No rounding is
/// involved, so every device gives the same value.
template <FloatingPoint T>
DEVSEL_HOST_DEVICE T uniform_from_bits(std::uint64_t bits) {
  if constexpr (std::same_as<T, float>) {
    return static_cast<float>(static_cast<std::int32_t>(bits >> 40)) * 0x1p-24F;
  } else {
    return static_cast<double>(static_cast<std::int64_t>(bits >> 11)) * 0x1p-53;
  }
}

struct Uniform {
  template <FloatingPoint T>
  struct Of {
    RandomSequence random;
    T shift = 0;  ///< Added before scaling, since an FMA would round differently across devices.
    T scale = 1;

    DEVSEL_HOST_DEVICE T operator()(std::int64_t index) const {
      return (uniform_from_bits<T>(random.at(index).low) + shift) * scale;
    }
  };
};

/// cos(2 pi turns), for a value of `uniform_from_bits`.
DEVSEL_HOST_DEVICE double cos_2pi(double turns) { return math::cos(6.283185307179586 * turns); }

/// Accurate to 1.5e-7. libm's cos would stop the CPU's loop from being vectorised.
DEVSEL_HOST_DEVICE float cos_2pi(float turns) {
  // It equals the sine of an angle in [-pi/2, pi/2], where a short Taylor series is enough.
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
  template <FloatingPoint T>
  struct Of {
    RandomSequence random;

    DEVSEL_HOST_DEVICE T operator()(std::int64_t index) const {
      const RandomBits bits = random.at(index);
      const T radius = math::sqrt(-2 * math::log(1 - uniform_from_bits<T>(bits.low)));
      return radius * cos_2pi(uniform_from_bits<T>(bits.high));
    }
  };
};

/// Integers in [low, low + range). The modulo bias is below range / 2^64.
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

/// Dropout: each element of `in` is either zeroed or scaled. The choice uses only integer
/// arithmetic, so it is the same for every device and element type.
struct Dropped {
  static constexpr int bits = 53;

  template <FloatingPoint T>
  struct Of {
    const T* in;
    RandomSequence random;
    std::int64_t threshold;  ///< The chance of being dropped, out of 2^bits.
    T scale;

    DEVSEL_HOST_DEVICE T operator()(std::int64_t index) const {
      const auto draw = static_cast<std::int64_t>(random.at(index).low >> (64 - bits));
      return in[index] * math::select(draw < threshold, T{0}, scale);
    }
  };
};

using RandomKernels = FunctorOps<Generate, Uniform, Normal, UniformInteger, Dropped>;

}  // namespace devsel::detail
