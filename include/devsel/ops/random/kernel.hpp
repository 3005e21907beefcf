#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/backend/common/dropout_mask.hpp>
#include <devsel/backend/common/generate.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/backend/common/philox.hpp>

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

/// Integers in [low, low + range). No value is favoured by more than one part in 2^32.
struct UniformInteger {
  template <Element T>
  struct Of {
    RandomSequence random;
    std::int64_t low;
    std::uint64_t range;

    DEVSEL_HOST_DEVICE T operator()(std::int64_t index) const {
      const RandomBits bits = random.at(index);
      const std::uint64_t offset = range >> 32 == 0 ? bits.low % range : scaled(bits);
      return static_cast<T>(Add{}(low, static_cast<std::int64_t>(offset)));
    }

   private:
    /// The range times a fraction of 128 bits, since 64 are too few for a wide range.
    DEVSEL_HOST_DEVICE std::uint64_t scaled(RandomBits fraction) const {
      const std::uint64_t middle = fraction.low * range;
      const bool carries = middle + upper_product(fraction.high) < middle;
      return upper_product(fraction.low) + (carries ? 1 : 0);
    }

    DEVSEL_HOST_DEVICE std::uint64_t upper_product(std::uint64_t x) const {
#ifdef __CUDA_ARCH__
      return __umul64hi(x, range);
#else
      return static_cast<std::uint64_t>((static_cast<__uint128_t>(x) * range) >> 64);
#endif
    }
  };
};

/// Dropout, of the elements of `in`.
struct Dropped {
  template <FloatingPoint T>
  struct Of {
    const T* in;
    DropoutMask<T> mask;

    DEVSEL_HOST_DEVICE T operator()(std::int64_t index) const { return mask(in[index], index); }
  };
};

using RandomKernels = FunctorOps<Generate, Uniform, Normal, UniformInteger, Dropped>;

}  // namespace devsel::detail
