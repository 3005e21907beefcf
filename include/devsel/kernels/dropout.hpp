#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/kernels/generate.hpp>

namespace devsel::detail {

/// The elements of `in`, each either dropped or scaled. Only integers decide which, so every device
/// and element type agrees.
struct Dropped {
  static constexpr int bits = 53;

  template <std::floating_point T>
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

using DropoutOps = FunctorOps<Generate, Dropped>;

}  // namespace devsel::detail
