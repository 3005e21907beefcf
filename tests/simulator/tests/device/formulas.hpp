#pragma once

// Formulas that are compiled for both sides, so that the host is the reference for the interpreter.
// Each set's `evaluate` writes `count` results for a pair of inputs.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace devsel::sim::test {

template <class T>
struct IntegerFormulas {
  using Input = T;
  using Result = std::int64_t;
  static constexpr std::size_t count = 16;

  __host__ __device__ static void evaluate(T a, T b, Result* out) {
    const auto wide_a = static_cast<std::uint64_t>(+a);
    const auto wide_b = static_cast<std::uint64_t>(+b);
    const auto shift = static_cast<unsigned>(wide_b % (8 * sizeof(T)));
    const bool divisible = b != 0 && b != static_cast<T>(-1);
    const auto put = [&](auto value) { *out++ = static_cast<Result>(+static_cast<T>(value)); };

    put(wide_a + wide_b);
    put(wide_a - wide_b);
    put(wide_a * wide_b);
    put(divisible ? a / b : 0);
    put(divisible ? a % b : 0);
    put(a / 7);
    put(a % 10);
    put(wide_a << shift);
    put(a >> shift);
    put(a >> 3 & 0x1D);
    put((a & b) ^ ~(a | 5));
    put(a < b ? a : b);
    put(a >= b);
    *out++ = static_cast<Result>(static_cast<float>(a) / 4);
    *out++ = static_cast<Result>(static_cast<double>(a) / 4);
    *out++ = static_cast<Result>(wide_a * wide_b);
  }
};

template <class T>
struct MathFormulas {
  using Input = T;
  using Result = T;
  static constexpr std::size_t count = 22;

  __host__ __device__ static void evaluate(T a, T b, T* out) {
    const T results[count] = {a + b,
                              a / b,
                              std::fma(a, b, b),
                              std::sqrt(a),
                              std::exp(a),
                              std::expm1(a),
                              std::log(a),
                              std::log1p(a),
                              std::sin(a),
                              std::cos(a),
                              std::tan(a),
                              std::tanh(a),
                              std::erf(a),
                              std::pow(a, b),
                              std::atan2(a, b),
                              std::cbrt(a),
                              std::fmod(a, b),
                              std::floor(a),
                              std::round(a),
                              std::rint(a),
                              std::fmax(a, b),
                              std::copysign(a, b)};
    for (const T result : results) *out++ = result;
  }
};

/// The toolkit implements these in software for the host.
template <class Half>
struct HalfFormulas {
  using Input = float;
  using Result = float;
  static constexpr std::size_t count = 10;

  __host__ __device__ static void evaluate(float first, float second, float* out) {
    const Half a(first);
    const Half b(second);
    const Half results[count] = {a,
                                 a + b,
                                 a - b,
                                 a * b,
                                 -a,
                                 __hmax(a, b),
                                 Half(a < b ? 1 : 0),
                                 toward_zero(first),
                                 upward(first),
                                 Half(static_cast<double>(second) / 3)};
    for (const Half& result : results) *out++ = static_cast<float>(result);
  }

  __host__ __device__ static Half toward_zero(float value) {
    if constexpr (std::is_same_v<Half, __half>) {
      return __float2half_rz(value);
    } else {
      return __float2bfloat16_rz(value);
    }
  }

  __host__ __device__ static Half upward(float value) {
    if constexpr (std::is_same_v<Half, __half>) {
      return __float2half_ru(value);
    } else {
      return __float2bfloat16_ru(value);
    }
  }
};

/// Evaluates the formulas on every ordered pair of inputs.
template <class Formulas>
void evaluate_on_device(const typename Formulas::Input* inputs, unsigned input_count,
                        typename Formulas::Result* out);

/// Intrinsics with no counterpart on the host. Each result is written as its bits.
inline constexpr std::size_t intrinsic_count = 16;
__global__ void use_intrinsics(unsigned word, float one, std::uint64_t* out);

}  // namespace devsel::sim::test
