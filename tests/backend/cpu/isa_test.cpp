#include <devsel/backend/cpu/simd/isa.hpp>

#include <string_view>

#include <devsel/backend/cpu/threads/model.hpp>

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

TEST_CASE("the model name is the first in /proc/cpuinfo", "[cpu][isa]") {
  using detail::cpu::find_model_name;

  CHECK(find_model_name("model\t\t: 85\nmodel name\t: Chip: Mark 2 \nmodel name\t: Other\n") ==
        "Chip: Mark 2");
  CHECK(find_model_name("processor\t: 0\nCPU part\t: 0xd0c").empty());
  CHECK_FALSE(detail::cpu::model_name().empty());
}

}  // namespace devsel::test::cpu_isa
