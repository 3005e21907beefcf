// The runtime's allocations, copies and memsets.

#include <algorithm>

#include "support/catch.hpp"
#include "tests/device/kernels.hpp"
#include "tests/resources.hpp"

namespace devsel::sim::test {
namespace {

TEST_CASE_METHOD(FreshMachine, "earlier work in the stream may write an upload's pinned source") {
  const DeviceArray<int> data(4);
  const PinnedArray<int> staging(4);
  const auto overwrite = [](void* values) { std::fill_n(static_cast<int*>(values), 4, 6); };

  SECTION("a kernel") { launch(fill, {1, 4}, staging, 4, 6); }
  SECTION("a host function") { check(cudaLaunchHostFunc(nullptr, overwrite, staging)); }
  check(cudaMemcpyAsync(data, staging, 16, cudaMemcpyDefault));
  CHECK(counters().host_waits == 0);
  CHECK(counters().upload_streams == std::set{StreamId{0, 0}});
  CHECK(data.download() == std::vector(4, 6));
}

TEST_CASE_METHOD(FreshMachine, "a pageable source is staged and a pageable destination waits") {
  const DeviceArray<int> data(1);
  int value = 1;
  check(cudaMemcpyAsync(data, &value, sizeof value, cudaMemcpyHostToDevice));
  value = 2;
  check(cudaMemcpyAsync(&value, data, sizeof value, cudaMemcpyDeviceToHost));
  CHECK(value == 1);

  const Counters counted = counters();
  CHECK(counted.uploads == 1);
  CHECK(counted.downloads == 1);
  CHECK(counted.pageable_copies == 2);
  CHECK(counted.host_waits == 1);
}

TEST_CASE_METHOD(FreshMachine, "pitched copies and memsets leave the gaps fresh") {
  const DeviceArray<unsigned char> image(8);
  check(cudaMemcpy2D(image, 4, "abcd", 2, 2, 2, cudaMemcpyHostToDevice));
  check(cudaMemset2D(image.get() + 2, 4, 0, 1, 2));
  CHECK(image.download() == std::vector<unsigned char>{'a', 'b', 0, 0xFF, 'c', 'd', 0, 0xFF});
  CHECK(counters().memsets == 1);
}

TEST_CASE_METHOD(FreshMachine, "memory calls check their pointers") {
  const DeviceArray<int> data(2);
  int host = 0;
  CHECK(cudaMemcpy(&host, data, 4, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
  CHECK(cudaMemset(&host, 0, 4) == cudaErrorInvalidValue);
  CHECK(cudaFree(data.get() + 1) == cudaErrorInvalidValue);
  CHECK(cudaFreeHost(data) == cudaErrorInvalidValue);
  check(cudaFree(data));
  CHECK(cudaFree(data) == cudaErrorInvalidValue);
}

TEST_CASE_METHOD(FreshMachine, "memory that a stream is about to free cannot be freed again") {
  void* scratch = nullptr;
  check(cudaMallocAsync(&scratch, 100, nullptr));
  check(cudaFreeAsync(scratch, nullptr));
  CHECK(cudaFree(scratch) == cudaErrorInvalidValue);

  std::size_t free = 0;
  check(cudaMemGetInfo(&free, nullptr));
  CHECK(free == settings().memory_bytes);
}

TEST_CASE_METHOD(FreshMachine, "a kernel can use registered, managed and stream-ordered memory") {
  int registered = 1;
  void* managed = nullptr;
  void* scratch = nullptr;
  check(cudaHostRegister(&registered, sizeof registered, cudaHostRegisterDefault));
  check(cudaMallocManaged(&managed, sizeof(int)));
  check(cudaMallocAsync(&scratch, sizeof(int), nullptr));

#if CUDART_VERSION >= 13000
  const cudaMemLocation device = {cudaMemLocationTypeDevice, 0};
  CHECK(cudaMemPrefetchAsync(managed, sizeof(int), device, 0) == cudaSuccess);
  CHECK(cudaMemPrefetchAsync(scratch, sizeof(int), device, 0) == cudaErrorInvalidValue);
#endif

  launch(add_one, {}, &registered, static_cast<int*>(scratch), 1);
  launch(add_one, {}, static_cast<int*>(scratch), static_cast<int*>(managed), 1);
  check(cudaFreeAsync(scratch, nullptr));
  check(cudaDeviceSynchronize());
  CHECK(*static_cast<int*>(managed) == 3);

  check(cudaHostUnregister(&registered));
  check(cudaFree(managed));
  CHECK(census().device_allocations == 0);
}

TEST_CASE_METHOD(FreshMachine, "asynchronous pitched work waits on its stream") {
  const TestStream stream;
  void* image = nullptr;
  std::size_t pitch = 0;
  check(cudaMallocPitch(&image, &pitch, 3, 2));
  CHECK(pitch > 3);

  const PinnedArray<char> rows(6);
  check(cudaMemset2DAsync(image, pitch, 'x', 3, 2, stream));
  check(cudaMemcpy2DAsync(rows, 3, image, pitch, 3, 2, cudaMemcpyDeviceToHost, stream));
  CHECK(census().queued_operations == 2);
  check(cudaStreamSynchronize(stream));
  CHECK(std::count(rows.get(), rows.get() + 6, 'x') == 6);
}

TEST_CASE_METHOD(FreshMachine, "a symbol can be reached from a stream or by its address") {
  const TestStream stream;
  const PinnedArray<int> value(1);
  *value.get() = 9;
  check(cudaMemcpyToSymbolAsync(table_symbol(), value, 4, 4, cudaMemcpyHostToDevice, stream));
  check(cudaMemcpyFromSymbolAsync(value, table_symbol(), 4, 8, cudaMemcpyDeviceToHost, stream));
  CHECK(census().queued_operations == 2);
  check(cudaStreamSynchronize(stream));
  CHECK(*value.get() == 3);

  void* address = nullptr;
  std::vector<int> entries(3);
  check(cudaGetSymbolAddress(&address, table_symbol()));
  check(cudaMemcpy(entries.data(), address, 12, cudaMemcpyDeviceToHost));
  CHECK(entries == std::vector{1, 9, 3});
}

TEST_CASE_METHOD(FreshMachine, "a pointer tells its kind and its device") {
  const auto about = [](const void* pointer) {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, pointer));
    return attributes;
  };
  check(cudaSetDevice(1));
  const DeviceArray<int> data(2);
  const PinnedArray<int> pinned(1);
  int pageable = 0;

  CHECK(about(data.get() + 1).type == cudaMemoryTypeDevice);
  CHECK(about(data).device == 1);
  CHECK(about(pinned).type == cudaMemoryTypeHost);
  CHECK(about(&pageable).type == cudaMemoryTypeUnregistered);

  void* mapped = nullptr;
  CHECK(cudaHostGetDevicePointer(&mapped, &pageable, 0) == cudaErrorInvalidValue);
  check(cudaHostGetDevicePointer(&mapped, pinned, 0));
  CHECK(mapped == pinned.get());
}

}  // namespace
}  // namespace devsel::sim::test
