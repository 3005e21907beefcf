// Streams and events. A false diagnosis fails these tests by ending the process.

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

TEST_CASE_METHOD(FreshMachine, "by default a stream follows the legacy one and an event is timed") {
  check(cudaSetDevice(1));
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaEventCreate(&event));

  launch(assert_positive, {}, 1);
  check(cudaEventRecord(event, stream));
  check(cudaEventSynchronize(event));
  CHECK(census().queued_operations == 0);

  float time = -1;
  int device = -1;
  check(cudaEventElapsedTime(&time, event, event));
  check(cudaStreamGetDevice(stream, &device));
  CHECK(time == 0);
  CHECK(device == 1);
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
