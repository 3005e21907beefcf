#include "control.hpp"

#include "cudart/call.hpp"
#include "cudart/handles.hpp"
#include "machine/diagnosis.hpp"
#include "machine/machine.hpp"
#include "memory/address_space.hpp"

namespace devsel::sim {

Settings settings() {
  const MachineLock lock;
  return machine().settings;
}

void configure(const Settings& settings) {
  if (settings.device_count < 0 || settings.device_count > max_devices) {
    stop({text("cannot have ", settings.device_count, " devices; the most is ", max_devices)});
  }

  const MachineLock lock;
  machine().settings = settings;
  machine().visible_boards.reset();
}

Counters counters() {
  const MachineLock lock;
  return machine().counters;
}

void reset_counters() {
  const MachineLock lock;
  machine().counters = {};
}

Census census() {
  const MachineLock lock;
  Census census;
  for (int ordinal = 0; ordinal < max_devices; ++ordinal) {
    if (device_at(ordinal).has_context) census.contexts.insert(ordinal);
  }

  for (const Allocation* allocation : address_space().live_allocations()) {
    const bool pinned = allocation->is_pinned();
    ++(pinned ? census.pinned_allocations : census.device_allocations);
    (pinned ? census.pinned_bytes : census.device_bytes) +=
        static_cast<std::int64_t>(allocation->size);
  }

  census.streams = static_cast<std::int64_t>(handles().streams.size());
  census.events = static_cast<std::int64_t>(handles().events.size());
  census.queued_operations = scheduler().queued_work();
  return census;
}

OwnContext::OwnContext(int device) : context_{new Context{device, false}} {
  current_context() = context_.get();
}

OwnContext::~OwnContext() {
  if (is_current()) current_context() = nullptr;
}

bool OwnContext::is_current() const { return current_context() == context_.get(); }

}  // namespace devsel::sim
