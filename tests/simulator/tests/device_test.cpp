// Devices, contexts, errors, and the tests' own controls.

#include <cuda.h>

#include <thread>

#include "support/catch.hpp"
#include "tests/device/kernels.hpp"
#include "tests/resources.hpp"

namespace devsel::sim::test {
namespace {

TEST_CASE_METHOD(FreshMachine, "a device has the settings' size, and a name that no GPU has") {
  configure(&Settings::memory_bytes, 1000);
  configure(&Settings::compute_capability, 86);

  cudaDeviceProp properties;
  check(cudaGetDeviceProperties(&properties, 1));
  devsel::test::check_contains(properties.name, "simulator");
  CHECK(properties.totalGlobalMem == 1000);

  int minor = 0;
  check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 1));
  CHECK(minor == 6);
  CHECK(cudaGetDeviceProperties(&properties, 2) == cudaErrorInvalidDevice);
}

TEST_CASE_METHOD(FreshMachine, "setting a device creates its context and asking does not") {
  void* function = nullptr;
  check(cudaGetDriverEntryPointByVersion("cuDevicePrimaryCtxGetState", &function, 12000, 0));
  const auto is_active = [&](int device) {
    unsigned flags = 0;
    int active = -1;
    reinterpret_cast<decltype(&cuDevicePrimaryCtxGetState)>(function)(device, &flags, &active);
    return active;
  };

  int device = -1;
  check(cudaGetDevice(&device));
  check(cudaSetDevice(1));
  CHECK(is_active(0) == 0);
  CHECK(is_active(1) == 1);
  CHECK(census().contexts == std::set{1});
  CHECK(counters().contexts_created == 1);
}

TEST_CASE_METHOD(FreshMachine, "each thread has its own current device and last error") {
  check(cudaSetDevice(1));
  int device = -1;
  std::thread([&] {
    cudaGetDevice(&device);
    cudaSetDevice(9);
  }).join();

  CHECK(device == 0);
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE_METHOD(FreshMachine, "an ordinary error stays until it is fetched") {
  configure(&Settings::memory_bytes, 1000);
  const DeviceArray<char> most(600);
  void* more = nullptr;
  CHECK(cudaMalloc(&more, 600) == cudaErrorMemoryAllocation);

  std::size_t free = 0;
  check(cudaMemGetInfo(&free, nullptr));
  CHECK(free == 400);
  CHECK(cudaPeekAtLastError() == cudaErrorMemoryAllocation);
  CHECK(cudaGetLastError() == cudaErrorMemoryAllocation);
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE_METHOD(FreshMachine, "a failed assertion is reported late and then sticks") {
  launch(assert_positive, {}, 0);
  CHECK(cudaGetLastError() == cudaSuccess);
  CHECK(cudaDeviceSynchronize() == cudaErrorAssert);
  CHECK(cudaGetLastError() == cudaErrorAssert);
  CHECK(cudaGetLastError() == cudaErrorAssert);
  CHECK(cudaFree(nullptr) == cudaErrorAssert);
}

TEST_CASE_METHOD(FreshMachine, "with an old driver every call fails and the count is unwritten") {
  const int version = GENERATE(0, 11040);
  configure(&Settings::driver_version, version);

  int answer = -1;
  CHECK(cudaGetDeviceCount(&answer) == cudaErrorInsufficientDriver);
  CHECK(answer == -1);
  CHECK(cudaGetLastError() == cudaErrorInsufficientDriver);
  CHECK(cudaGetLastError() == cudaErrorInsufficientDriver);
  CHECK_THROWS(PinnedArray<int>(1));

  check(cudaDriverGetVersion(&answer));
  CHECK(answer == version);
  check(cudaRuntimeGetVersion(&answer));
  CHECK(answer == CUDART_VERSION);
}

TEST_CASE_METHOD(FreshMachine, "a launch that cannot work fails at once") {
  const auto error_of = [](Shape shape) { return try_launch(assert_positive, shape, 1); };
  CHECK(error_of({1, 1025}) == cudaErrorInvalidConfiguration);
  CHECK(error_of({1, {32, 33}}) == cudaErrorInvalidConfiguration);
  CHECK(error_of({{1, 65536}, 1}) == cudaErrorInvalidConfiguration);
  CHECK(error_of({1, 1, nullptr, 49 << 10}) == cudaErrorInvalidConfiguration);

  configure(&Settings::compute_capability, 70);
  CHECK(error_of({}) == cudaErrorNoKernelImageForDevice);
  CHECK(counters().launches == 0);
}

TEST_CASE_METHOD(FreshMachine, "a kernel can opt in to more shared memory") {
  const auto opt_in = [](int bytes) {
    return cudaFuncSetAttribute(reinterpret_cast<const void*>(assert_positive),
                                cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  };
  CHECK(opt_in(1 << 20) == cudaErrorInvalidValue);
  check(opt_in(49 << 10));
  CHECK(try_launch(assert_positive, {1, 1, nullptr, 49 << 10}, 1) == cudaSuccess);
}

TEST_CASE_METHOD(FreshMachine, "peer access is enabled once, and one way") {
  check(cudaDeviceEnablePeerAccess(1, 0));
  CHECK(cudaDeviceEnablePeerAccess(1, 0) == cudaErrorPeerAccessAlreadyEnabled);
  check(cudaSetDevice(1));
  CHECK(cudaDeviceDisablePeerAccess(0) == cudaErrorPeerAccessNotEnabled);

  configure(&Settings::peer_access, false);
  int can_access = -1;
  check(cudaDeviceCanAccessPeer(&can_access, 1, 0));
  CHECK(can_access == 0);
  CHECK(cudaDeviceEnablePeerAccess(0, 0) == cudaErrorInvalidDevice);
}

TEST_CASE_METHOD(FreshMachine, "resetting either device ends peer access") {
  check(cudaDeviceEnablePeerAccess(1, 0));
  check(cudaSetDevice(GENERATE(0, 1)));
  check(cudaDeviceReset());
  check(cudaSetDevice(0));
  CHECK(cudaDeviceDisablePeerAccess(1) == cudaErrorPeerAccessNotEnabled);
}

TEST_CASE_METHOD(FreshMachine, "a fault hits the chosen call on the chosen device") {
  const Injection busy({.call = "cudaSetDevice", .error = 46, .device = 1, .skip = 1});
  CHECK(cudaSetDevice(0) == cudaSuccess);
  CHECK(cudaSetDevice(1) == cudaSuccess);
  CHECK_FALSE(busy.fired());
  CHECK(cudaSetDevice(1) == cudaErrorDevicesUnavailable);
  CHECK(busy.fired());
  CHECK(cudaSetDevice(1) == cudaSuccess);
  CHECK(cudaGetLastError() == cudaErrorDevicesUnavailable);
  CHECK(counters().calls("cudaSetDevice") == 4);
}

TEST_CASE_METHOD(FreshMachine, "a fault with no name hits any call while it lives") {
  {
    const Injection broken({.skip = 1, .times = Fault::always});
    CHECK(cudaFree(nullptr) == cudaSuccess);
    CHECK(cudaDeviceSynchronize() == cudaErrorUnknown);
    CHECK(try_launch(assert_positive, {}, 1) == cudaErrorUnknown);
    CHECK(broken.failed_call() == "cudaLaunchKernel");
    CHECK(census().queued_operations == 0);
  }
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
}

TEST_CASE_METHOD(FreshMachine, "the census and the counters follow resources") {
  {
    const DeviceArray<int> device(10);
    const PinnedArray<int> pinned(5);
    const TestStream stream;
    const TestEvent event;

    const Census live = census();
    CHECK(live.device_bytes == 40);
    CHECK(live.pinned_bytes == 20);
    CHECK(live.streams == 1);
    CHECK(live.events == 1);
  }

  const Census left = census();
  CHECK(left.device_allocations + left.pinned_allocations + left.streams + left.events == 0);
  const Counters counted = counters();
  CHECK(counted.device_allocations == 1);
  CHECK(counted.device_frees == 1);
  CHECK(counted.pinned_allocations == 1);
  CHECK(counted.pinned_frees == 1);
  CHECK(counted.device_waits == 1);
  CHECK(counted.api_calls == 8);
}

}  // namespace
}  // namespace devsel::sim::test
