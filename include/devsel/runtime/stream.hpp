#pragma once

#include <memory>
#include <utility>

#include <devsel/core/device.hpp>
#include <devsel/runtime/device_guard.hpp>
#include <devsel/runtime/fault_log.hpp>
#include <devsel/runtime/selection.hpp>
#include <devsel/runtime/timeline.hpp>

namespace devsel {

class Event;
class StreamGuard;

namespace detail {
DEVSEL_EXPORT inline thread_local const StreamGuard* innermost_stream_guard = nullptr;
inline Timeline& current_timeline(Gpu& gpu);
}  // namespace detail

/// A queue of work on a device; copies name the same queue. Tensors order their own use across
/// streams. On the CPU, work is done by the time that a call returns, so a stream does nothing.
class Stream {
 public:
  /// A new stream, which runs independently of the default one.
  explicit Stream(Device device) : device_{detail::resolve(device)} {
    if (device_.is_cuda()) timeline_ = detail::gpu_of(device_).lease_stream();
  }

  Device device() const { return device_; }

  /// The cudaStream_t, for launching kernels of your own. Null on the CPU.
  CUstream_st* native_handle() const { return timeline_ ? timeline_->native().handle : nullptr; }

  /// Whether all its work has finished.
  bool query() const { return !timeline_ || gpu().backend().query(timeline_->native()); }

  /// Blocks until all its work has finished.
  void synchronize() const {
    if (!timeline_) return;
    (void)gpu();  // Throws in a forked child.
    timeline_->synchronize();
    detail::FaultLog::instance().throw_for(*timeline_);
  }

  /// Holds back future work until the work now in `other` has finished.
  void wait_stream(const Stream& other) const {
    if (!other.timeline_) return;
    if (timeline_) {
      (void)gpu();  // Throws in a forked child.
      timeline_->follow(*other.timeline_, other.timeline_->advance());
    } else {
      other.synchronize();
    }
  }

  /// Holds back future work until `event` has happened.
  void wait_event(const Event& event) const;
  Event record_event() const;

  friend bool operator==(const Stream& a, const Stream& b) { return a.timeline_ == b.timeline_; }

 private:
  friend class Event;
  friend Stream default_stream(Device device);
  friend detail::Timeline& detail::current_timeline(detail::Gpu& gpu);

  Stream() = default;
  detail::Gpu& gpu() const { return detail::gpu_of(device_); }

  Device device_;
  std::shared_ptr<detail::Timeline> timeline_;
};

/// The stream that a device uses outside any StreamGuard: on a GPU, CUDA's legacy stream 0.
inline Stream default_stream(Device device) {
  Stream stream;
  stream.device_ = detail::resolve(device);
  if (stream.device_.is_cuda()) {
    stream.timeline_ = {std::shared_ptr<void>{}, &stream.gpu().default_stream()};
  }
  return stream;
}

/// Sends this thread's work on a device to `stream`, and makes that device current, until the
/// scope ends: `with torch.cuda.stream(...)`.
class StreamGuard {
 public:
  // Inlined, it can draw a false warning of a dangling pointer from GCC 12.
  [[nodiscard]] DEVSEL_NOINLINE explicit StreamGuard(Stream stream)
      : stream_{std::move(stream)},
        device_guard_{stream_.device()},
        outer_{std::exchange(detail::innermost_stream_guard, this)} {}

  ~StreamGuard() { detail::innermost_stream_guard = outer_; }
  StreamGuard(const StreamGuard&) = delete;
  StreamGuard& operator=(const StreamGuard&) = delete;

  const Stream& stream() const { return stream_; }

 private:
  friend Stream current_stream(Device device);
  friend detail::Timeline& detail::current_timeline(detail::Gpu& gpu);

  static const Stream* find(Device device) {
    const StreamGuard* guard = detail::innermost_stream_guard;
    while (guard != nullptr && guard->stream_.device() != device) guard = guard->outer_;
    return guard == nullptr ? nullptr : &guard->stream_;
  }

  Stream stream_;
  DeviceGuard device_guard_;
  const StreamGuard* outer_;
};

/// The stream that this thread's work on `device` goes to.
inline Stream current_stream(Device device) {
  const Stream* guarded = StreamGuard::find(detail::resolve(device));
  return guarded != nullptr ? *guarded : default_stream(device);
}

inline detail::Timeline& detail::current_timeline(Gpu& gpu) {
  const Stream* guarded = StreamGuard::find(gpu.device());
  return guarded != nullptr ? *guarded->timeline_ : gpu.default_stream();
}

}  // namespace devsel
