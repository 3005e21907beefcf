#include <cuda_runtime_api.h>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <thread>

#include "simulator/control.hpp"
#include "support/device.hpp"

namespace devsel::test::memory_test {

using detail::mib;

Tensor<std::uint8_t> megabytes(std::size_t count, Device where = "cuda:0") {
  return empty<std::uint8_t>({static_cast<std::int64_t>(count * mib)}, where);
}

TEST_CASE("a full GPU gives the figures and then carries on") {
  sim::Settings machine = sim::settings();
  machine.memory_bytes = 100 * mib;
  sim::configure(machine);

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

TEST_CASE("moving a tensor to the GPU that it is on copies nothing") {
  const auto x = ones({3}, "cuda:0");
  sim::reset_counters();
  CHECK(x.to("cuda").device() == "cuda:0");
  CHECK(sim::counters().device_copies + sim::counters().launches +
            sim::counters().device_allocations ==
        0);
}

TEST_CASE("one stream needs no events") {
  const auto x = ones({300}).to("cuda:1");
  CHECK(sum(relu(x + x)).item() == 600);
  CHECK(sim::counters().event_records == 0);
  CHECK(sim::counters().calls("cudaStreamWaitEvent") == 0);
}

TEST_CASE("non-blocking copies wait for nothing in any direction", "[caching]") {
  const auto pinned = arange<float>(300).pin_memory();
  for (const Device gpu : {"cuda:0", "cuda:1"}) (void)select_device(gpu.str());
  sim::reset_counters();

  const auto there = pinned.to("cuda:0", non_blocking) + ones({300}).to("cuda:0", non_blocking);
  const auto back = there.to("cuda:1", non_blocking).to("cpu", non_blocking);
  CHECK(sim::counters().host_waits == 0);
  CHECK(sim::counters().pageable_copies == 0);
  CHECK(sim::counters().peer_copies == 1);
  check_close(back, pinned + 1);
}

TEST_CASE("tensors move between GPUs that have no peer access") {
  sim::Settings machine = sim::settings();
  machine.peer_access = false;
  sim::configure(machine);

  const auto x = arange<float>(3, "cuda:1").requires_grad_();
  sum(square(x.to("cuda:0"))).backward();
  CHECK(x.grad().device() == "cuda:1");
  check_values(x.grad(), {0, 2, 4});
  CHECK(cuda::current_device() == 0);
}

TEST_CASE("devsel leaves the user's own current GPU as it was") {
  REQUIRE(cudaSetDevice(1) == cudaSuccess);
  CHECK(sum(ones({3}, "cuda:0")).item() == 3);

  int current = -1;
  REQUIRE(cudaGetDevice(&current) == cudaSuccess);
  CHECK(current == 1);
  CHECK(ones({1}, "cuda").device() == "cuda:1");
}

TEST_CASE("the user's own cudaSetDevice is followed even after a return was put off") {
  sim::Settings machine = sim::settings();
  machine.device_count = 3;
  sim::configure(machine);

  CHECK(ones({1}, "cuda:1").item() == 1);
  CHECK(cuda::current_device() == 0);
  REQUIRE(cudaSetDevice(2) == cudaSuccess);
  CHECK(ones({1}, "cuda").device() == "cuda:2");
}

TEST_CASE("the cache is released when cuBLAS or a kernel has no memory to start", "[caching]") {
  const auto x = ones({2, 2}, "cuda");
  for (const sim::Fault& fault : {sim::Fault{.call = "cublasCreate", .error = 1},
                                  sim::Fault{.call = "cudaLaunchKernel", .error = 2}}) {
    (void)megabytes(100);
    const sim::Injection no_memory{fault};
    CHECK(sum(matmul(x, x)).item() == 8);
    CHECK(no_memory.fired());
    CHECK(cuda::memory_reserved() < 100 * mib);
  }
}

TEST_CASE("another thread's read does not cancel the ordering of a raw pointer") {
  const auto x = ones({64}, "cuda");
  const auto copy = empty_like(x);
  const Stream side{"cuda"};
  {
    const StreamGuard guard{side};
    const float* source = x.data_ptr();
    std::thread{[&] { (void)sum(x); }}.join();
    REQUIRE(cudaMemcpyAsync(copy.data_ptr(), source, x.nbytes(), cudaMemcpyDeviceToDevice,
                            side.native_handle()) == cudaSuccess);
  }
  x.fill_(2);
  CHECK(sum(x).item() == 128);
  CHECK(sum(copy).item() == 64);
}

TEST_CASE("a module that cannot be moved whole stays where it was") {
  nn::Linear<float> layer{2, 2};
  (void)select_device();
  const sim::Injection second_copy{{.call = "cudaMemcpyAsync", .skip = 1}};
  CHECK_ERROR(DeviceError, "cudaMemcpyAsync failed", layer.to("cuda").str());
  CHECK(layer.weight.device() == "cpu");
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
