#include <devsel/backend/common/math.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <vector>

#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/ops/random/kernel.hpp>

#include "support/catch.hpp"
#include "support/cpu_fixtures.hpp"

namespace devsel::test::kernels_math {

namespace math = detail::math;
using cpu_fixtures::supported_isas;
using detail::cpu::Isa;

constexpr float inf = std::numeric_limits<float>::infinity();

struct Exp {
  static constexpr double max_ulps = 1.1;
  DEVSEL_ALWAYS_INLINE static float ours(float x) { return math::exp(x); }
  static double exact(double x) { return std::exp(x); }
};

struct Log {
  static constexpr double max_ulps = 1;
  DEVSEL_ALWAYS_INLINE static float ours(float x) { return math::log(x); }
  static double exact(double x) { return std::log(x); }
};

struct Tanh {
  static constexpr double max_ulps = 1.5;
  DEVSEL_ALWAYS_INLINE static float ours(float x) { return math::tanh(x); }
  static double exact(double x) { return std::tanh(x); }
};

struct Erf {
  static constexpr double max_ulps = 1.5;
  DEVSEL_ALWAYS_INLINE static float ours(float x) { return math::erf(x); }
  static double exact(double x) { return std::erf(x); }
};

struct Sqrt {
  static constexpr double max_ulps = 0.5;
  DEVSEL_ALWAYS_INLINE static float ours(float x) { return math::sqrt(x); }
  static double exact(double x) { return std::sqrt(x); }
};

/// The error in units of the spacing of floats at `exact`. NaN, infinity, an exact zero and the
/// sign must match, or the error is infinite.
inline double error_in_ulps(float result, double exact) {
  const auto all_or_nothing = [](bool matches) { return matches ? 0 : HUGE_VAL; };
  constexpr double least_that_overflows = 0x1.ffffffp127;

  if (std::isnan(exact)) return all_or_nothing(std::isnan(result));
  if (std::isnan(result) || std::signbit(result) != std::signbit(exact)) return HUGE_VAL;
  if (std::abs(exact) >= least_that_overflows) return all_or_nothing(std::isinf(result));
  if (exact == 0) return all_or_nothing(result == 0);

  const int exponent = std::max(std::ilogb(exact), -126);
  return std::ldexp(std::abs(result - exact), 23 - exponent);
}

template <class Function>
void check_accuracy(const std::vector<float>& arguments) {
  std::vector<double> exact(arguments.size());
  std::transform(arguments.begin(), arguments.end(), exact.begin(), &Function::exact);

  for (const Isa isa : supported_isas()) {
    std::vector<float> results(arguments.size());
    detail::cpu::vectorized(isa,
                            [in = arguments.data(), out = results.data(), count = exact.size()] {
                              DEVSEL_VECTOR_LOOP
                              for (std::size_t i = 0; i < count; ++i)
                                out[i] = Function::ours(in[i]);
                            });

    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const double error = error_in_ulps(results[i], exact[i]);
      if (error <= Function::max_ulps) continue;
      FAIL(to_string(isa) << ": " << error << " ulp at " << std::hexfloat << arguments[i]);
    }
  }
  SUCCEED();
}

/// `count` floats whose bit patterns are `step` apart.
inline std::vector<float> floats_from(std::uint32_t bits, std::uint32_t step, std::size_t count) {
  std::vector<float> floats(count);
  for (float& value : floats) {
    value = std::bit_cast<float>(bits);
    bits += step;
  }
  return floats;
}

TEMPLATE_TEST_CASE("a float function keeps its error bound at every magnitude", "[math]", Exp, Log,
                   Tanh, Erf, Sqrt) {
  check_accuracy<TestType>(floats_from(0, 16381, 1 << 18));

  // Densely from 1/8 to 128, where most of the approximating is done.
  for (const float start : {0.125F, -0.125F}) {
    check_accuracy<TestType>(floats_from(std::bit_cast<std::uint32_t>(start), 641, 1 << 17));
  }
}

TEMPLATE_TEST_CASE("a float function is right around special values and its own seams", "[math]",
                   Exp, Log, Tanh, Erf, Sqrt) {
  // Below the pattern of 0 and above that of infinity lie NaNs.
  for (const float seam : {0.0F, 0x1p-126F, 0.625F, 0.70710678F, 1.0F, 4.0F, 10.0F, 87.336544F,
                           88.72284F, 89.0F, 103.97208F, 104.0F, inf}) {
    for (const float centre : {seam, -seam}) {
      check_accuracy<TestType>(floats_from(std::bit_cast<std::uint32_t>(centre) - 256, 1, 512));
      check_accuracy<TestType>({centre});  // A loop's remainder is scalar code.
    }
  }
}

// Hidden, since it takes many minutes. Run it by its tag after changing an approximation.
TEMPLATE_TEST_CASE("a float function keeps its error bound for every float", "[.][every-float]",
                   Exp, Log, Tanh, Erf) {
  constexpr std::uint32_t chunk = 1 << 16;
  for (std::uint32_t index = 0; index < chunk; ++index) {
    check_accuracy<TestType>(floats_from(index * chunk, 1, chunk));
  }
}

TEST_CASE("the normal CDF keeps its error bound", "[math]") {
  std::vector<float> arguments{0, 1e-30F, 6, std::nextafter(6.0F, inf), 1e30F, inf};
  for (int i = 0; i < 100'000; ++i) arguments.push_back(static_cast<float>(i) / 15'000);

  for (const Isa isa : supported_isas()) {
    double worst = 0;
    detail::cpu::vectorized(isa, [&] {
      for (const float size : arguments) {
        for (const float x : {size, -size}) {
          const double error = std::abs(math::normal_cdf(x) - (std::erfc(-x / std::sqrt(2.0)) / 2));
          if (!(error <= worst)) worst = std::isnan(error) ? HUGE_VAL : error;
        }
      }
    });
    CAPTURE(to_string(isa));
    CHECK(worst <= 1.5e-7);
  }
  CHECK(math::normal_cdf(0.0F) == 0.5);
  CHECK(math::normal_cdf(-inf) == 0);
  CHECK(math::is_nan(math::normal_cdf(math::quiet_nan<float>)));
}

TEST_CASE("the cosine of a fraction of a turn keeps its error bound", "[math]") {
  for (const Isa isa : supported_isas()) {
    int too_far = 0;
    detail::cpu::vectorized(isa, [&] {
      for (int step = 0; step < 1 << 24; step += 97) {
        const float turns = static_cast<float>(step) * 0x1p-24F;
        const double exact = std::cos(2 * std::numbers::pi * turns);
        if (!(std::abs(detail::cos_2pi(turns) - exact) <= 1.5e-7)) ++too_far;
      }
    });
    CAPTURE(to_string(isa));
    CHECK(too_far == 0);
  }
}

TEST_CASE("results that programs rely on are exact", "[math]") {
  CHECK(math::exp(0.0F) == 1);
  CHECK(math::exp(-inf) == 0);
  CHECK(math::log(1.0F) == 0);
  CHECK(math::tanh(20.0F) == 1);
  CHECK(math::tanh(-inf) == -1);
  CHECK(math::erf(6.0F) == 1);
  CHECK(math::erf(-inf) == -1);
}

TEMPLATE_TEST_CASE("each name stands for its own function", "[math]", float, double) {
  using T = TestType;
  const auto near = [](double value) {
    return Catch::Approx(value).epsilon(2 * std::numeric_limits<T>::epsilon());
  };

  const T x = 0.75;
  CHECK(math::exp(x) == near(std::exp(0.75)));
  CHECK(math::log(x) == near(std::log(0.75)));
  CHECK(math::log1p(x) == near(std::log(1.75)));
  CHECK(math::tanh(x) == near(std::tanh(0.75)));
  CHECK(math::erf(x) == near(std::erf(0.75)));
  CHECK(math::sqrt(x) == near(std::sqrt(0.75)));
  CHECK(math::sin(x) == near(std::sin(0.75)));
  CHECK(math::cos(x) == near(std::cos(0.75)));
  CHECK(math::pow(x, T{2}) == 0.5625);
  CHECK(math::fmod(T{-2}, x) == -0.5);
  CHECK(math::abs(-x) == x);

  CHECK(math::floor(T{-1.25}) == -2);
  CHECK(math::ceil(T{1.25}) == 2);
  CHECK(math::trunc(T{-1.75}) == -1);
  CHECK(math::trunc(T{1.75}) == 1);
  CHECK(math::nearbyint(T{2.5}) == 2);
  CHECK(math::nearbyint(T{3.5}) == 4);

  CHECK(math::select(true, x, -x) == x);
  CHECK(math::select(false, x, -x) == -x);
  CHECK(math::is_nan(math::quiet_nan<T>));
  CHECK_FALSE(math::is_nan(math::infinity<T>));
  CHECK(math::highest<T> < math::infinity<T>);
  CHECK(math::lowest<T> == -math::highest<T>);
}

}  // namespace devsel::test::kernels_math
