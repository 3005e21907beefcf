// Moving between devices and streams: what is copied, what waits, and which GPU is left current.

#include <cuda_runtime_api.h>
#include <thread>

#include "simulator/control.hpp"
#include "support/device.hpp"

namespace devsel::test::moving_test {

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
  sim::configure(&sim::Settings::peer_access, false);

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
  sim::configure(&sim::Settings::device_count, 3);

  CHECK(ones({1}, "cuda:1").item() == 1);
  CHECK(cuda::current_device() == 0);
  REQUIRE(cudaSetDevice(2) == cudaSuccess);
  CHECK(cuda::current_device() == 2);
  REQUIRE(cudaSetDevice(1) == cudaSuccess);
  CHECK(ones({1}, "cuda").device() == "cuda:1");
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

}  // namespace devsel::test::moving_test
