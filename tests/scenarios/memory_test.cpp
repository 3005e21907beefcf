#include <cuda_runtime_api.h>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <devsel/runtime/memory/host_memory.hpp>

#include "simulator/control.hpp"
#include "support/device.hpp"

namespace devsel::test::memory_test {

using detail::mib;

Tensor<std::uint8_t> megabytes(std::size_t count, Device where = "cuda:0") {
  return empty<std::uint8_t>({static_cast<std::int64_t>(count * mib)}, where);
}

TEST_CASE("a full GPU gives the figures and then carries on") {
  sim::configure(&sim::Settings::memory_bytes, 100 * mib);

  (void)megabytes(40);
  const auto held = megabytes(80);
  CHECK_ERROR(OutOfMemory,
              "out of memory on cuda:0: requested 30.00 MiB, with 80.00 MiB allocated, 80.00 MiB "
              "reserved and 20.00 MiB free",
              megabytes(30));
  CHECK(sum(ones({3}, "cuda:0")).item() == 3);
}

TEST_CASE("an allocation that fails once leaves no stale error") {
  (void)select_device();
  const sim::Injection no_memory{{.call = "cudaMalloc", .error = 2}};
  const auto x = ones({3}, "cuda");
  CHECK(no_memory.fired());
  CHECK(cudaGetLastError() == cudaSuccess);
  CHECK(sum(x).item() == 3);
}

TEST_CASE("pinning wastes at most two megabytes") {
  const auto pinned = empty<std::uint8_t>({129'500'000}).pin_memory();
  CHECK(pinned.is_pinned());
  CHECK(sim::census().pinned_bytes <= pinned.numel() + static_cast<std::int64_t>(2 * mib));
}

TEST_CASE("empty_cache returns everything on every GPU and in pinned memory") {
  for (const Device gpu : {"cuda:0", "cuda:1"}) {
    const StreamGuard guard{Stream{gpu}};
    (void)sum(ones({50000}).to(gpu, non_blocking)).to("cpu", non_blocking);
  }
  cuda::empty_cache();
  CHECK(sim::census().device_bytes == 0);
  CHECK(sim::census().pinned_bytes == 0);
}

TEST_CASE("the cache is released when cuBLAS or a kernel has no memory to start", "[caching]") {
  const auto x = ones({2, 2}, "cuda");
  for (const sim::Fault& fault : {sim::Fault{.call = "cublasCreate", .error = 1},
                                  sim::Fault{.call = "cublasSgemmStridedBatched", .error = 3},
                                  sim::Fault{.call = "cudaLaunchKernel", .error = 2}}) {
    (void)megabytes(100);
    const sim::Injection no_memory{fault};
    CHECK(sum(matmul(x, x)).item() == 8);
    CHECK(no_memory.fired());
    CHECK(cuda::memory_reserved() < 100 * mib);
  }
}

TEST_CASE("on a full GPU cuBLAS's vaguer errors count as a lack of memory", "[caching]") {
  sim::configure(&sim::Settings::memory_bytes, 400 * mib);
  const auto x = ones({2, 2}, "cuda");
  const auto bias = full({2}, 5, "cuda");
  (void)linear(x, x, bias);
  (void)megabytes(300);

  const sim::Injection no_memory{{.call = "cublasSgemmStridedBatched", .error = 13}};
  check_values(linear(x, x, bias), {7, 7, 7, 7});
  CHECK(no_memory.fired());
  CHECK(cuda::memory_reserved() < 100 * mib);
  CHECK(sim::counters().gemms == 2);
}

TEST_CASE("Thrust does not remember that its first use had no memory") {
  const auto x = ones({4}, "cuda");
  const sim::Injection no_memory{{.call = "cudaFuncGetAttributes", .error = 2}};
  check_values(cumsum(x, 0), {1, 2, 3, 4});
  CHECK(no_memory.fired());
}

TEST_CASE("a lack of memory for cuBLAS is an error that passes") {
  const auto x = ones({2, 2}, "cuda");
  {
    const sim::Injection full{{.call = "cublasCreate", .error = 3, .times = sim::Fault::always}};
    CHECK_ERROR(OutOfMemory, "cublasCreate failed", matmul(x, x));
    CHECK_FALSE(cuda::status().cublas_path.empty());
  }
  CHECK(sum(matmul(x, x)).item() == 8);
  CHECK(sim::counters().gemms == 1);
}

TEST_CASE("the cache is released when any launch of a sort or a scan has no memory", "[caching]") {
  const bool sorts = GENERATE(true, false);
  const auto run = [&](const Tensor<double>& x) { return sorts ? sort(x).values : cumsum(x, 1); };
  const auto x = (arange<std::int64_t>(260) * 37 % 101).to<double>().reshape({2, 130});
  const auto on_gpu = x.to("cuda");

  for (int skip = 0;; ++skip) {
    (void)megabytes(10);
    const sim::Injection no_memory{{.call = "cudaLaunchKernel", .error = 2, .skip = skip}};
    check_close(run(on_gpu), run(x));
    if (!no_memory.fired()) {
      CHECK(skip >= 2);
      break;
    }
    CHECK(cuda::memory_reserved() < 10 * mib);
  }
}

TEST_CASE("the ordinary host cache is released before pinning gives up", "[caching]") {
  const auto x = ones({1000});
  (void)megabytes(100, "cpu");
  REQUIRE(detail::host_allocator().stats().reserved >= 100 * mib);
  {
    const sim::Injection full{{.call = "cudaHostAlloc", .error = 2, .times = sim::Fault::always}};
    CHECK_ERROR(OutOfMemory, "the host (pinned)", x.pin_memory());
  }
  CHECK(detail::host_allocator().stats().reserved == 0);
  CHECK(x.pin_memory().is_pinned());
}

struct Survivors {
  Tensor<float> on_gpu;
  Tensor<float> pinned;
  std::optional<Stream> stream;
  Event event;
};

// Made before the CUDA runtime, and so destroyed after it. The exit status is the real check.
[[gnu::init_priority(101)]] Survivors survivors;

TEST_CASE("static tensors that outlive the runtime end in silence") {
  const StreamGuard guard{survivors.stream.emplace("cuda:1")};
  survivors.on_gpu = ones({3}, "cuda:1");
  survivors.pinned = survivors.on_gpu.to("cpu", non_blocking);
  survivors.event.record();
  CHECK(sim::census().queued_operations > 0);
}

}  // namespace devsel::test::memory_test
