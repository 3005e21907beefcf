#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include <devsel/runtime/streams/stream.hpp>

namespace devsel {

/// A point in a stream's work, to wait for or to time, like torch.cuda.Event. An event that was
/// never recorded counts as complete.
class Event {
 public:
  /// Records the event after the work queued on `stream` so far, replacing any earlier recording.
  void record(const Stream& stream);

  /// Records on the innermost StreamGuard's stream; with no guard, on the default stream of the
  /// GPU in use (the current one, if there are several); with no GPU in use, on the CPU.
  void record();

  /// Where it was last recorded.
  std::optional<Device> device() const { return device_; }

  /// Whether the work before the event has completed.
  bool query() const;

  /// Blocks until the work before the event has completed.
  void synchronize() const;

  /// Makes future work on `stream` wait for this event.
  void wait(const Stream& stream) const;

  /// The milliseconds from this event to `end`. Blocks until both have completed.
  double elapsed_time(const Event& end) const;

 private:
  struct Destroy {
    detail::Gpu* gpu;

    void operator()(CUevent_st* event) const;
  };

  bool is_on_gpu() const { return device_ && native_; }
  detail::Gpu& gpu() const;
  detail::NativeEvent native() const;

  std::optional<Device> device_;
  detail::Timeline* timeline_ = nullptr;
  std::unique_ptr<CUevent_st, Destroy> native_;
  std::chrono::steady_clock::time_point host_time_;
};

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/runtime/streams/event-inl.hpp>
#endif
