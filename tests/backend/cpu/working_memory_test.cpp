#include <cstdint>

#include <devsel/ops/convolution/cpu/patches.hpp>
#include <devsel/ops/sort/cpu.hpp>

#include "support/catch.hpp"

namespace devsel::test::cpu_working_memory {

TEST_CASE("a kernel that cannot have its working memory throws OutOfMemory", "[cpu]") {
  constexpr std::int64_t side = 1 << 28;  // Its square is beyond any address space.

  const detail::SlidingAxis axis{side, side - 1, 2, 1, 0, 1};
  const detail::ConvolutionPlan plan{1, 1, 1, 1, {axis, axis}};
  CHECK_THROWS_AS(detail::cpu::Patches<float>{plan}, OutOfMemory);

  const detail::Argsort<float> sort{nullptr, nullptr, 1, side * side, 1, false};
  CHECK_THROWS_AS(detail::run_on_cpu(sort), OutOfMemory);
}

}  // namespace devsel::test::cpu_working_memory
