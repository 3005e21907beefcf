#pragma once

#include <cstdint>

#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/philox.hpp>

namespace devsel::detail {

/// Zeroes or scales the element at each index. The choice uses only integer arithmetic, so it is
/// the same for every device and element type.
template <class T>
struct DropoutMask {
  RandomSequence random = {};
  std::int64_t threshold = 0;  ///< The chance of being dropped, out of 2^53.
  T scale = 1;

  static DropoutMask with_probability(double p, RandomSequence sequence) {
    return {sequence, static_cast<std::int64_t>(p * 0x1p53),
            static_cast<T>(p < 1 ? 1 / (1 - p) : 0)};
  }

  DEVSEL_HOST_DEVICE bool drops() const { return threshold > 0; }

  DEVSEL_HOST_DEVICE T operator()(T x, std::int64_t index) const {
    const auto draw = static_cast<std::int64_t>(random.at(index).low >> 11);
    return x * math::select(draw < threshold, T{0}, scale);
  }
};

}  // namespace devsel::detail
