#include <devsel/platform/cpuid.hpp>

#include <string>

#include <devsel/platform/processor.hpp>

#include "support/catch.hpp"

namespace devsel::test::cpuid_test {

namespace platform = detail::platform;

#if defined(__x86_64__) && !defined(_MSC_VER)
TEST_CASE("the CPU's features are those that the compiler's runtime finds", "[platform]") {
  const platform::CpuFeatures& has = platform::cpu_features();
  CHECK(has.is_intel == static_cast<bool>(__builtin_cpu_is("intel")));
  CHECK(has.pclmul == static_cast<bool>(__builtin_cpu_supports("pclmul")));
  CHECK(has.avx2 == (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")));
  CHECK(has.avx512 == (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")));
  CHECK(has.avx512_vnni == static_cast<bool>(__builtin_cpu_supports("avx512vnni")));
  CHECK(has.avx512_bfloat16 == static_cast<bool>(__builtin_cpu_supports("avx512bf16")));
}
#endif

TEST_CASE("the CPU has a name, which is the one that Linux gives it", "[platform]") {
  const std::string name = platform::cpu_name();
  CHECK_FALSE(name.empty());
#if defined(__x86_64__) && defined(__linux__)
  check_contains(platform::read_system_file("/proc/cpuinfo"), "model name\t: " + name + "\n");
#endif
}

}  // namespace devsel::test::cpuid_test
