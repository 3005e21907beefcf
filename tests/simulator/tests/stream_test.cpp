// Streams, events and copies. A false diagnosis fails these tests by ending the process.

#include <algorithm>
#include <thread>

#include "support/catch.hpp"
#include "tests/device/kernels.hpp"
#include "tests/resources.hpp"

namespace devsel::sim::test {
namespace {

TEST_CASE_METHOD(FreshMachine, "a wait runs only the work that it depends on") {
  const PinnedArray<int> flags(2);
  const TestStream waited;
  const TestStream ignored;
  launch(fill, {1, 1, ignored}, flags.get() + 1, 1, 7);
  launch(fill, {1, 1, waited}, flags, 1, 7);
  CHECK(census().queued_operations == 2);

  check(cudaStreamSynchronize(waited));
  CHECK(flags.get()[0] == 7);
  CHECK(flags.get()[1] == -1);
  CHECK(counters().host_waits == 1);
  CHECK(counters().kernel_streams.size() == 2);
  check(cudaDeviceSynchronize());
}

TEST_CASE_METHOD(FreshMachine, "a query says not ready, which is no error, and then succeeds") {
  const TestEvent event;
  CHECK(cudaEventQuery(event) == cudaSuccess);

  launch(assert_positive, {}, 1);
  check(cudaEventRecord(event));
  CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);
  CHECK(cudaEventQuery(event) == cudaErrorNotReady);
  CHECK(cudaEventQuery(event) == cudaErrorNotReady);
  CHECK(cudaGetLastError() == cudaSuccess);
  CHECK(cudaEventQuery(event) == cudaSuccess);
  CHECK(cudaStreamQuery(nullptr) == cudaSuccess);
  CHECK(counters().event_records == 1);
  CHECK(counters().host_waits == 0);
}

TEST_CASE_METHOD(FreshMachine, "a wait captures the event's record at that moment") {
  const PinnedArray<int> flag(1);
  const TestStream producer;
  const TestStream consumer;
  const TestEvent event;
  for (const int value : {1, 2}) {
    launch(fill, {1, 1, producer}, flag, 1, value);
    check(cudaEventRecord(event, producer));
    if (value == 1) check(cudaStreamWaitEvent(consumer, event));
  }

  check(cudaStreamSynchronize(consumer));
  CHECK(*flag.get() == 1);
  check(cudaEventSynchronize(event));
  CHECK(*flag.get() == 2);
}

TEST_CASE_METHOD(FreshMachine, "elapsed time needs two finished, timed events of one device") {
  const TestEvent start;
  const TestEvent end;
  const TestEvent untimed(cudaEventDisableTiming);
  float time = -1;
  CHECK(cudaEventElapsedTime(&time, start, end) == cudaErrorInvalidResourceHandle);

  for (const TestEvent* event : {&start, &end, &untimed}) check(cudaEventRecord(*event));
  CHECK(cudaEventElapsedTime(&time, start, end) == cudaErrorNotReady);
  check(cudaDeviceSynchronize());
  CHECK(cudaEventElapsedTime(&time, start, untimed) == cudaErrorInvalidResourceHandle);
  check(cudaEventElapsedTime(&time, start, end));
  CHECK(time >= 0);

  check(cudaSetDevice(1));
  CHECK(cudaEventRecord(end) == cudaErrorInvalidResourceHandle);
}

TEST_CASE_METHOD(FreshMachine, "an event orders a peer copy after another device's kernel") {
  const DeviceArray<int> source(8);
  const TestEvent filled;
  launch(fill, {1, 8}, source, 8, 3);
  check(cudaEventRecord(filled));

  check(cudaSetDevice(1));
  const DeviceArray<int> destination(8);
  check(cudaStreamWaitEvent(nullptr, filled));
  CHECK(cudaMemcpyPeerAsync(destination, 0, source, 1, 32) == cudaErrorInvalidValue);
  check(cudaMemcpyPeerAsync(destination, 1, source, 0, 32));
  CHECK(destination.download() == std::vector(8, 3));
  CHECK(counters().peer_copies == 1);
}

TEST_CASE_METHOD(FreshMachine, "streams may write neighbouring bytes and read the same ones") {
  const DeviceArray<unsigned char> bytes(2);
  const DeviceArray<int> input(std::vector{1});
  const DeviceArray<int> output(2);
  const TestStream streams[2];
  for (const int i : {0, 1}) {
    launch(set_byte, {1, 1, streams[i]}, bytes.get() + i, 5);
    launch(add_one, {1, 1, streams[i]}, input, output.get() + i, 1);
  }

  CHECK(bytes.download() == std::vector<unsigned char>{5, 5});
  CHECK(output.download() == std::vector{2, 2});
}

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

TEST_CASE_METHOD(FreshMachine, "several host threads can work at once") {
  constexpr int rounds = 200;
  std::vector<int> results(4);
  const auto count_up = [&](std::size_t worker) {
    check(cudaSetDevice(static_cast<int>(worker % 2)));
    const DeviceArray<int> counter(std::vector{0});
    const TestStream stream;
    for (int round = 0; round < rounds; ++round) {
      launch(add_one, {1, 1, stream}, counter, counter, 1);
    }
    results[worker] = counter.download().front();
  };

  std::thread workers[4];
  for (std::size_t i = 0; i < 4; ++i) workers[i] = std::thread(count_up, i);
  for (std::thread& worker : workers) worker.join();
  CHECK(results == std::vector(4, rounds));
}

}  // namespace
}  // namespace devsel::sim::test
