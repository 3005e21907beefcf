// Programs that also use the driver API, as video decoders do, may have a context of their own.

#include <cuda_runtime_api.h>
#include <set>
#include <thread>

#include "simulator/control.hpp"
#include "support/device.hpp"

namespace devsel::test::context_test {

TEST_CASE("a caller's own context is never used and stays current") {
  const int own_gpu = GENERATE(0, 1);
  const sim::OwnContext own{own_gpu};

  const Device gpu = select_device();
  CHECK(own.is_current());

  const auto x = ones({4, 2}, gpu);
  CHECK(sum(matmul(x, x.t())).item() == 32);
  CHECK(cumsum(x, 0)[3][0].item() == 4);
  CHECK(own.is_current());

  const data::DataLoader loader{data::TensorDataset{ones({4, 2})},
                                {.pin_memory = true, .device = gpu}};
  for (auto& [batch] : loader) {
    const StreamGuard guard{Stream{gpu}};
    CHECK(sum(batch).item() == 2);
  }
  CHECK(own.is_current());
  CHECK(cuda::current_device() == own_gpu);
  CHECK(sim::counters().uses_of_own_contexts == 0);
  CHECK(sim::census().contexts == std::set{0});
}

TEST_CASE("a caller who leaves their own context for another GPU is followed there") {
  const sim::OwnContext own{0};
  CHECK(sum(ones({3}, "cuda:1")).item() == 3);
  REQUIRE(cudaSetDevice(1) == cudaSuccess);
  CHECK(cuda::current_device() == 1);
}

TEST_CASE("a thread switches context only for its first call") {
  const auto x = ones({2, 2}, "cuda:0");
  float total = 0;
  std::thread{[&] {
    (void)matmul(x, x);
    sim::reset_counters();
    total = sum(matmul(x, x)).item();
  }}.join();

  CHECK(total == 8);
  CHECK(sim::counters().calls("cudaSetDevice") == 0);
}

}  // namespace devsel::test::context_test
