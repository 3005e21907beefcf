#include "cudart/call.hpp"

#include <pthread.h>

#include <array>
#include <cstdlib>
#include <utility>

#include "cudart/handles.hpp"
#include "machine/calls.hpp"
#include "machine/diagnosis.hpp"

namespace devsel::sim {
namespace {

enum class Phase { unused, running, forked, exiting };

Phase phase = Phase::unused;
thread_local cudaError_t last_error = cudaSuccess;

void shut_down() {
  const MachineLock lock;
  if (phase != Phase::running) return;
  phase = Phase::exiting;
  scheduler().drain_at_exit();
}

/// Why no call can work, if that is so. cudaGetLastError does not clear these.
cudaError_t standing_error() {
  if (phase == Phase::forked) return cudaErrorInitializationError;
  if (phase == Phase::exiting) return cudaErrorCudartUnloading;

  // Within one major version, any driver serves any runtime.
  if (machine().settings.driver_version / 1000 < CUDART_VERSION / 1000) {
    return cudaErrorInsufficientDriver;
  }
  return visible_boards().empty() ? cudaErrorNoDevice : cudaSuccess;
}

void initialise() {
  const cudaError_t error = standing_error();
  require(error == cudaSuccess, error);
  require(!scheduler().in_host_function(), cudaErrorNotPermitted);
  if (phase == Phase::running) return;

  // Statics that were built before this moment are destroyed after the runtime, as with NVIDIA's.
  phase = Phase::running;
  std::atexit(shut_down);
  pthread_atfork(nullptr, nullptr, [] { phase = Phase::forked; });
}

cudaError_t outcome_of(Body body) {
  try {
    body();
  } catch (const ApiError& error) {
    return error.code;
  } catch (const Diagnosis& diagnosis) {
    stop(diagnosis);
  }
  return cudaSuccess;
}

cudaError_t recorded_call(std::string_view name, Subject subject, bool needs_runtime, Body body) {
  const MachineLock lock;
  auto error = static_cast<cudaError_t>(begin_call(Library::runtime, name, subject.device()));
  if (error == cudaSuccess) error = needs_runtime ? with_runtime(body) : outcome_of(body);

  if (error != cudaSuccess && error != cudaErrorNotReady) last_error = error;
  return error;
}

cudaError_t report_last_error(std::string_view name, bool clear) {
  const MachineLock lock;
  count_call(name);

  const cudaError_t error = clear ? std::exchange(last_error, cudaSuccess) : last_error;
  if (error != cudaSuccess) return error;
  if (const cudaError_t standing = standing_error(); standing != cudaSuccess) return standing;
  return static_cast<cudaError_t>(device_at(current_device()).sticky_error);
}

}  // namespace

int Subject::device() const {
  if (device_) return *device_;
  if (const auto stream = handles().streams.find(stream_); stream != handles().streams.end()) {
    return stream->second->id.device;
  }
  if (const auto event = handles().events.find(event_); event != handles().events.end()) {
    return event->second.device;
  }
  return current_device();
}

cudaError_t api_call(std::string_view name, Subject subject, Body body) {
  return recorded_call(name, subject, true, body);
}

cudaError_t driverless_call(std::string_view name, Body body) {
  return recorded_call(name, {}, false, body);
}

cudaError_t with_runtime(Body body) {
  return outcome_of([&] {
    initialise();
    body();
  });
}

const Context*& current_context() {
  thread_local const Context* context = nullptr;
  return context;
}

const Context* primary_context(int ordinal) {
  static constexpr auto contexts = [] {
    std::array<Context, max_devices> all{};
    int device = 0;
    for (Context& context : all) context = {device++, true};
    return all;
  }();
  return &contexts.at(static_cast<std::size_t>(ordinal));
}

void require_device(int ordinal) {
  require(ordinal >= 0 && std::cmp_less(ordinal, visible_boards().size()), cudaErrorInvalidDevice);
}

void require_healthy(int ordinal) {
  const auto error = static_cast<cudaError_t>(device_at(ordinal).sticky_error);
  require(error == cudaSuccess, error);
}

int use_device(int ordinal) {
  require_device(ordinal);
  require_healthy(ordinal);

  const Context*& context = current_context();
  if (context == nullptr && ordinal == 0) context = primary_context(0);
  if (context != nullptr && context->device == ordinal && !context->is_primary) {
    ++machine().counters.uses_of_own_contexts;
    return ordinal;
  }
  if (!std::exchange(device_at(ordinal).has_context, true)) ++machine().counters.contexts_created;
  return ordinal;
}

}  // namespace devsel::sim

cudaError_t cudaGetLastError() { return devsel::sim::report_last_error(__func__, true); }

cudaError_t cudaPeekAtLastError() { return devsel::sim::report_last_error(__func__, false); }
