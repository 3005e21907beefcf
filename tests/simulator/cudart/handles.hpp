#pragma once

// The streams and events that the program holds, and the host's ways of waiting for them.

#include <cuda_runtime_api.h>

#include <cstdint>
#include <map>
#include <memory>

#include "machine/scheduler.hpp"

namespace devsel::sim {

struct Event {
  int device = 0;
  bool timed = true;
  VectorClock point;  ///< Empty until it is recorded, so it then reads as complete.
  int not_ready_answers = 0;

  /// When its last record ran, in milliseconds; null if it has none. The record shares it.
  std::shared_ptr<double> time;
};

struct Handles {
  std::map<cudaStream_t, Stream*> streams;
  std::map<cudaEvent_t, Event> events;
  std::uintptr_t last_event = 0;
};

Handles& handles();

/// The default streams are those of the current device, which gains a context.
Stream& resolve(cudaStream_t handle);
Event& resolve(cudaEvent_t handle);

/// Each blocks the host, and then fails if the device has a sticky error.
void wait_for(const VectorClock& point, int device);
void wait_for(const Stream& stream);
void wait_for_device(int device);

/// Fails with cudaErrorNotReady a few times and then runs the work, so callers meet both answers.
void query(const VectorClock& point, int device, int& not_ready_answers);

}  // namespace devsel::sim
