#include <devsel/backend/cpu/simd/vectorized.hpp>

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "support/catch.hpp"
#include "support/cpu_fixtures.hpp"

namespace devsel::test::cpu_vectorized {

using cpu_fixtures::supported_isas;
using detail::cpu::Isa;
using detail::cpu::vectorized;

TEMPLATE_TEST_CASE("a vector loop of any length may write over its input", "[cpu][vectorized]",
                   float, double, std::uint8_t) {
  using T = TestType;

  for (const Isa isa : supported_isas()) {
    for (std::size_t count = 0; count <= 150; ++count) {
      std::vector<T> values(count + 1);
      std::iota(values.begin(), values.end(), T{0});
      std::vector<T> expected = values;
      for (std::size_t i = 0; i < count; ++i) expected[i] = static_cast<T>(i < 50 ? 2 * i : i + 7);

      T* out = values.data();
      const T* in = values.data();
      vectorized(isa, [=] {
        DEVSEL_VECTOR_LOOP
        for (std::size_t i = 0; i < count; ++i)
          out[i] = static_cast<T>(in[i] < 50 ? 2 * in[i] : in[i] + 7);
      });

      CAPTURE(isa, count);
      REQUIRE(values == expected);
    }
  }
}

TEST_CASE("vectorized keeps the order of a floating-point sum", "[cpu][vectorized]") {
  // Each 1 is lost against the first term, unless the ones are added to each other first.
  std::vector<float> terms(1000, 1);
  terms.front() = 0x1p25F;

  for (const Isa isa : supported_isas()) {
    float total = 0;
    vectorized(isa, [&] { total = std::accumulate(terms.begin(), terms.end(), 0.0F); });
    CHECK(total == 0x1p25F);
  }
}

TEST_CASE("an exception leaves a vectorized body", "[cpu][vectorized]") {
  CHECK_ERROR(std::range_error, "inside", vectorized([] { throw std::range_error("inside"); }));
}

}  // namespace devsel::test::cpu_vectorized
