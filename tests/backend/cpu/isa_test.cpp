#include <devsel/backend/cpu/simd/isa.hpp>

#include <string_view>

#include "support/catch.hpp"

namespace devsel::test::cpu_isa {

using detail::cpu::choose_isa;
using detail::cpu::Isa;

TEST_CASE("DEVSEL_ISA picks any instruction set up to the best", "[cpu][isa]") {
  CHECK(choose_isa("", Isa::avx2) == Isa::avx2);
  CHECK(choose_isa("baseline", Isa::avx512) == Isa::baseline);
  CHECK(choose_isa("avx2", Isa::avx512) == Isa::avx2);
  CHECK(choose_isa("avx512", Isa::avx512) == Isa::avx512);
}

TEST_CASE("an unknown or unsupported DEVSEL_ISA says what would work", "[cpu][isa]") {
  CHECK_ERROR(Error, "DEVSEL_ISA is \"sse9\"; expected baseline, avx2 or avx512",
              choose_isa("sse9", Isa::avx512));
  CHECK_ERROR(Error, "\"avx512\", which this CPU does not support; unset it or use avx2",
              choose_isa("avx512", Isa::avx2));
}

}  // namespace devsel::test::cpu_isa
