#include "cudart/handles.hpp"

#include "cudart/call.hpp"
#include "machine/diagnosis.hpp"

namespace devsel::sim {
namespace {

Stream& per_thread_stream(int device) {
  thread_local Stream* streams[max_devices] = {};
  Stream*& stream = streams[device];
  if (stream == nullptr) stream = &scheduler().create_stream(device, StreamKind::blocking);
  return *stream;
}

}  // namespace

Handles& handles() {
  static auto* const instance = new Handles;
  return *instance;
}

Stream& resolve(cudaStream_t handle) {
  if (handle == nullptr || handle == cudaStreamLegacy) {
    return scheduler().legacy_stream(use_device());
  }
  if (handle == cudaStreamPerThread) return per_thread_stream(use_device());

  const auto found = handles().streams.find(handle);
  require(found != handles().streams.end(), cudaErrorInvalidResourceHandle);
  require_healthy(found->second->id.device);
  return *found->second;
}

Event& resolve(cudaEvent_t handle) {
  const auto found = handles().events.find(handle);
  require(found != handles().events.end(), cudaErrorInvalidResourceHandle);
  require_healthy(found->second.device);
  return found->second;
}

void wait_for(const VectorClock& point, int device) {
  ++machine().counters.host_waits;
  scheduler().wait_for(point);
  require_healthy(device);
}

void wait_for(const Stream& stream) {
  if (stream.capture) diagnose("a wait for ", stream.name(), ", which is being captured");
  wait_for(scheduler().frontier(stream), stream.id.device);
}

void wait_for_device(int device) {
  if (scheduler().is_capturing(device))
    diagnose("a wait for cuda:", device, " while one of its streams is captured");
  ++machine().counters.device_waits;
  wait_for(scheduler().device_frontier(device), device);
}

void query(const VectorClock& point, int device, int& not_ready_answers) {
  if (!scheduler().has_run(point) && not_ready_answers < machine().settings.not_ready_answers) {
    ++not_ready_answers;
    throw ApiError{cudaErrorNotReady};
  }

  scheduler().wait_for(point);
  require_healthy(device);
}

}  // namespace devsel::sim
