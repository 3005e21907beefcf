// The runtime's streams, events and host functions.

#include <chrono>

#include "cudart/call.hpp"
#include "cudart/handles.hpp"
#include "memory/address_space.hpp"

using namespace devsel::sim;

namespace {

void create_stream(cudaStream_t* result, unsigned flags) {
  require(result != nullptr && (flags == cudaStreamDefault || flags == cudaStreamNonBlocking));
  const auto kind = flags == cudaStreamDefault ? StreamKind::blocking : StreamKind::non_blocking;
  Stream& stream = scheduler().create_stream(use_device(), kind);

  *result = reinterpret_cast<cudaStream_t>(&stream);
  handles().streams[*result] = &stream;
}

void create_event(cudaEvent_t* result, unsigned flags) {
  constexpr unsigned known = cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
  require(result != nullptr && (flags & ~known) == 0);
  const int device = use_device();

  // Handles are never reused, so a stale one is always noticed.
  *result = reinterpret_cast<cudaEvent_t>(pointer_to(++handles().last_event));
  Event& event = handles().events[*result];
  event.device = device;
  event.timed = (flags & cudaEventDisableTiming) == 0;
}

double milliseconds_now() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::milli>(now).count();
}

void record(Event& event, Stream& stream) {
  require(event.device == stream.id.device, cudaErrorInvalidResourceHandle);
  ++machine().counters.event_records;

  event.time = std::make_shared<double>();
  const auto stamp = [time = event.time](const Operation&) { *time = milliseconds_now(); };
  scheduler().enqueue(stream, "an event", stamp, WorkKind::marker);
  event.point = stream.clock;
  event.not_ready_answers = 0;
}

}  // namespace

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return api_call(__func__, [&] { create_stream(stream, cudaStreamDefault); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return api_call(__func__, [&] { create_stream(stream, flags); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api_call(__func__, stream, [&] {
    require(handles().streams.erase(stream) == 1, cudaErrorInvalidResourceHandle);
  });
}

extern "C" cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return api_call(__func__, stream, [&] { output(device) = resolve(stream).id.device; });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api_call(__func__, stream, [&] { wait_for(resolve(stream)); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api_call(__func__, stream, [&] {
    Stream& queried = resolve(stream);
    query(scheduler().frontier(queried), queried.id.device, queried.not_ready_answers);
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return api_call(__func__, stream, [&] {
    require(flags == cudaEventWaitDefault);
    Stream& waiter = resolve(stream);
    waiter.clock.merge(resolve(event).point);
    scheduler().enqueue(waiter, "a wait", [](const Operation&) {}, WorkKind::marker);
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return api_call(__func__, stream, [&] {
    require(function != nullptr);
    const auto work = [=](const Operation&) { function(data); };
    scheduler().enqueue(resolve(stream), "a host function", work, WorkKind::host_function);
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return api_call(__func__, [&] { create_event(event, cudaEventDefault); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api_call(__func__, [&] { create_event(event, flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api_call(__func__, event, [&] {
    require(handles().events.erase(event) == 1, cudaErrorInvalidResourceHandle);
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api_call(__func__, event, [&] { record(resolve(event), resolve(stream)); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api_call(__func__, event, [&] { wait_for(resolve(event).point, resolve(event).device); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api_call(__func__, event, [&] {
    Event& queried = resolve(event);
    query(queried.point, queried.device, queried.not_ready_answers);
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return api_call(__func__, start, [&] {
    use_device();
    const Event& first = resolve(start);
    const Event& last = resolve(end);
    const bool comparable = first.timed && last.timed && first.device == last.device;
    require(comparable && first.time && last.time, cudaErrorInvalidResourceHandle);
    require(scheduler().has_run(first.point) && scheduler().has_run(last.point), cudaErrorNotReady);

    // Success tells the host that both have passed.
    scheduler().wait_for(first.point);
    scheduler().wait_for(last.point);
    output(milliseconds) = static_cast<float>(*last.time - *first.time);
  });
}
