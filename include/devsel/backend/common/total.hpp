#pragma once

#include <concepts>

#include <devsel/backend/common/math.hpp>

namespace devsel::detail {

/// A running sum with the range of double, and about its precision. Most GPUs are slow at double,
/// so they keep a sum of floats as a float and its rounding error (Knuth's two-sum).
template <class T>
class Total {
 public:
  DEVSEL_HOST_DEVICE void add(T x) {
#ifdef __CUDA_ARCH__
    if constexpr (std::same_as<T, float>) {
      const float next = high_ + x;
      if (fabsf(next) < 1e37F) {
        const float taken = next - high_;
        low_ += (high_ - (next - taken)) + (x - taken);
        high_ = next;
        return;
      }
    }
#endif
    wide_ += x;
  }

  DEVSEL_HOST_DEVICE void add_square(T x) {
#ifdef __CUDA_ARCH__
    if constexpr (std::same_as<T, float>) {
      if (x == 0 || (fabsf(x) > 1e-12F && fabsf(x) < 1e12F)) {
        const float square = __fmul_rn(x, x);
        low_ += fmaf(x, x, -square);
        return add(square);
      }
    }
#endif
    wide_ += double{x} * x;
  }

  DEVSEL_HOST_DEVICE double value() const { return wide_ + (double{high_} + low_); }

 private:
  double wide_ = 0;
  float high_ = 0;
  float low_ = 0;
};

}  // namespace devsel::detail
