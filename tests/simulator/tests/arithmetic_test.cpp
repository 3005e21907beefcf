// The interpreter's arithmetic, against the host's.

#include <algorithm>
#include <limits>

#include "support/catch.hpp"
#include "tests/device/formulas.hpp"
#include "tests/resources.hpp"

namespace devsel::sim::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

template <class T>
bool agree(T actual, T expected, int ulps) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(expected)) return std::isnan(actual);
    for (int step = 0; step < ulps && std::isfinite(expected); ++step) {
      actual = std::nextafter(actual, expected);
    }
  }
  return actual == expected;
}

template <class Formulas, class Source>
void compare_with_host(std::initializer_list<Source> values, int ulps = 0) {
  using Input = typename Formulas::Input;
  std::vector<Input> inputs(values.size());
  std::transform(values.begin(), values.end(), inputs.begin(),
                 [](Source value) { return static_cast<Input>(value); });

  const std::size_t size = inputs.size();
  const DeviceArray<Input> device_inputs(inputs);
  const DeviceArray<typename Formulas::Result> device_results(size * size * Formulas::count);
  evaluate_on_device<Formulas>(device_inputs, static_cast<unsigned>(size), device_results);
  const auto results = device_results.download();

  for (std::size_t pair = 0; pair < size * size; ++pair) {
    typename Formulas::Result expected[Formulas::count];
    Formulas::evaluate(inputs[pair / size], inputs[pair % size], expected);

    for (std::size_t formula = 0; formula < Formulas::count; ++formula) {
      const auto actual = results[pair * Formulas::count + formula];
      if (agree(actual, expected[formula], ulps)) continue;
      FAIL("formula " << formula << " of " << +inputs[pair / size] << " and "
                      << +inputs[pair % size] << " gives " << actual << ", not "
                      << expected[formula]);
    }
  }
}

TEMPLATE_TEST_CASE("integer arithmetic is exact", "", std::int8_t, std::uint8_t, std::int16_t,
                   std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t) {
  const FreshMachine machine;
  compare_with_host<IntegerFormulas<TestType>, std::int64_t>({0,
                                                              1,
                                                              -1,
                                                              2,
                                                              7,
                                                              -7,
                                                              31,
                                                              63,
                                                              100,
                                                              127,
                                                              -128,
                                                              255,
                                                              32767,
                                                              -32768,
                                                              65535,
                                                              16777217,
                                                              INT32_MAX,
                                                              INT32_MIN,
                                                              UINT32_MAX,
                                                              0x123456789ABCDEF,
                                                              -0x123456789ABCDEF,
                                                              INT64_MAX,
                                                              INT64_MIN});
}

TEMPLATE_TEST_CASE("libdevice's mathematics is within its documented error", "", float, double) {
  const FreshMachine machine;
  compare_with_host<MathFormulas<TestType>, double>(
      {0.0,     -0.0,  1e-40, 1e-7, 0.3, -0.5,     1,    -1,    2,        2.5,       -3,
       3.14159, 10.75, -20.1, 87,   700, 123456.7, 1e22, -1e30, infinity, -infinity, std::nan("")},
      5);
}

TEMPLATE_TEST_CASE("16-bit floats round as the toolkit's host code does", "", __half,
                   __nv_bfloat16) {
  const FreshMachine machine;
  compare_with_host<HalfFormulas<TestType>, double>(
      {0.0,           1e-40,         3e-8,       -6e-8,    6.1e-5,    0.1,         -0.3,  1,
       1.00048828125, 1.00146484375, 1.00390625, -2.5,     255.9,     2049,        65504, 65519,
       65520,         -1e6,          3.4e38,     infinity, -infinity, std::nan("")});
}

TEST_CASE_METHOD(FreshMachine, "bit intrinsics, directed rounding and saturation") {
  const DeviceArray<std::uint64_t> results(intrinsic_count);
  launch(use_intrinsics, {}, 0x00F01230, 1.0F, results);

  const std::vector<std::uint64_t> expected = {
      8,           // Population count.
      8,           // Leading zeros.
      5,           // First set bit.
      0x0C480F00,  // Reversed.
      0xCFED3012,  // Permuted.
      0xF0123000,  // Rotated.
      0x00F01230ULL * 0x00F01230 >> 32,
      0x00F0122F,  // The high half of a 128-bit product.
      0x3F800001,  // 1 + tiny, rounded up.
      0x3F7FFFFF,  // 1 - tiny, rounded to zero.
      0x3F800000,  // Saturated.
      0x4F7F0FED,  // An integer rounded down.
      2,           // A tie goes to the even side.
      0x7FFFFFFF,  // Conversions saturate,
      0,           // at both ends.
      26,          // Two halves at once.
  };
  CHECK(results.download() == expected);
}

}  // namespace
}  // namespace devsel::sim::test
