#pragma once

#include <memory>

#include <devsel/runtime/selection/device_guard.hpp>

namespace devsel {
namespace detail {

class Gpu;
class Timeline;

}  // namespace detail

class Event;
class StreamGuard;

namespace detail {

DEVSEL_SINGLETON inline thread_local const StreamGuard* innermost_stream_guard = nullptr;

/// The stream that this thread's work on a GPU goes to.
Timeline& current_timeline(Gpu& gpu);

}  // namespace detail

/// A queue of work on a device; copies refer to the same queue. Tensors that are used on several
/// streams are synchronised automatically. CPU work is finished when its call returns, so a CPU
/// stream does nothing.
class Stream {
 public:
  /// A new stream, which runs independently of the default one.
  explicit Stream(Device device);

  Device device() const { return device_; }

  /// The cudaStream_t, for launching kernels of your own. Null on the CPU.
  CUstream_st* native_handle() const;

  /// Whether all its work has finished.
  bool query() const;

  /// Blocks until all its work has finished.
  void synchronize() const;

  /// Makes future work on this stream wait for the work queued on `other` so far.
  void wait_stream(const Stream& other) const;

  /// Makes future work on this stream wait for `event`.
  void wait_event(const Event& event) const;

  /// Returns a new event, recorded after the work queued so far.
  Event record_event() const;

  friend bool operator==(const Stream& a, const Stream& b) { return a.timeline_ == b.timeline_; }

 private:
  friend class Event;
  friend Stream default_stream(Device device);
  friend detail::Timeline& detail::current_timeline(detail::Gpu& gpu);

  Stream() = default;
  detail::Gpu& gpu() const;

  Device device_;
  std::shared_ptr<detail::Timeline> timeline_;
};

/// The stream that a device uses outside any StreamGuard: on a GPU, CUDA's legacy stream 0.
Stream default_stream(Device device);

/// Sends this thread's work on a device to `stream`, and makes that device current, until the
/// scope ends: `with torch.cuda.stream(...)`.
class StreamGuard {
 public:
  [[nodiscard]] explicit StreamGuard(Stream stream);

  ~StreamGuard() { detail::innermost_stream_guard = outer_; }
  StreamGuard(const StreamGuard&) = delete;
  StreamGuard& operator=(const StreamGuard&) = delete;

  const Stream& stream() const { return stream_; }

 private:
  friend Stream current_stream(Device device);
  friend detail::Timeline& detail::current_timeline(detail::Gpu& gpu);

  /// The stream of this thread's innermost guard for `device`, or null.
  static const Stream* find(Device device);

  Stream stream_;
  DeviceGuard device_guard_;
  const StreamGuard* outer_;
};

/// The stream that this thread's work on `device` goes to.
Stream current_stream(Device device);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/runtime/streams/stream-inl.hpp>
#endif
