// cuBLAS and NVML, which devsel loads only when it needs them and can do without.

#include "simulator/control.hpp"
#include "support/device.hpp"

namespace devsel::test::libraries_test {

TEST_CASE("without cuBLAS the status says so and matmul is right", "[.][hidden-libraries]") {
  CHECK(cuda::status().usable);
  check_contains(cuda::status().message, "cuBLAS could not be loaded");
  check_values(matmul(ones({1, 40}, "cuda"), ones({40, 2}, "cuda")), {40, 40});
  CHECK(sim::counters().gemms == 0);
}

TEST_CASE("without NVML utilisation is absent", "[.][hidden-libraries]") {
  CHECK_FALSE(cuda::utilization(0).has_value());
}

TEST_CASE("cuBLAS and NVML are used where they are present") {
  check_values(matmul(ones({1, 40}, "cuda"), ones({2, 40}, "cuda").t()), {40, 40});
  CHECK(sim::counters().gemms == 1);
  CHECK_FALSE(contains(cuda::status().message, "cuBLAS"));
  CHECK(cuda::utilization("cuda:1") == sim::settings().utilization);

  const sim::Injection under_mig{{.call = "nvmlDeviceGetUtilizationRates", .error = 3}};
  CHECK_FALSE(cuda::utilization(0).has_value());
}

TEST_CASE("sizes that cuBLAS does not support go to the built-in kernel") {
  const sim::Injection not_supported{{.call = "cublasSgemmStridedBatched", .error = 15}};
  const auto x = ones({1, 3}, "cuda");
  check_values(linear(x, ones({2, 3}, "cuda"), ones({2}, "cuda")), {4, 4});
  CHECK(not_supported.fired());
}

}  // namespace devsel::test::libraries_test
