#pragma once

#include <memory>
#include <utility>

#include <devsel/core/device.hpp>
#include <devsel/runtime/selection/device_guard.hpp>
#include <devsel/runtime/selection/selection.hpp>
#include <devsel/runtime/streams/fault_log.hpp>
#include <devsel/runtime/streams/stream.hpp>
#include <devsel/runtime/streams/timeline.hpp>

namespace devsel {

DEVSEL_INLINE Stream::Stream(Device device) : device_{detail::resolve(device)} {
  if (device_.is_cuda()) timeline_ = detail::gpu_of(device_).lease_stream();
}

DEVSEL_INLINE CUstream_st* Stream::native_handle() const {
  return timeline_ ? timeline_->native().handle : nullptr;
}

DEVSEL_INLINE bool Stream::query() const {
  return !timeline_ || gpu().backend().query(timeline_->native());
}

DEVSEL_INLINE void Stream::synchronize() const {
  if (!timeline_) return;
  (void)gpu();  // Throws in a forked child.
  timeline_->synchronize();
  detail::FaultLog::instance().throw_for(*timeline_);
}

DEVSEL_INLINE void Stream::wait_stream(const Stream& other) const {
  if (!other.timeline_) return;
  if (timeline_) {
    (void)gpu();  // Throws in a forked child.
    timeline_->follow(*other.timeline_, other.timeline_->advance());
  } else {
    other.synchronize();
  }
}

DEVSEL_INLINE detail::Gpu& Stream::gpu() const { return detail::gpu_of(device_); }

DEVSEL_INLINE Stream default_stream(Device device) {
  Stream stream;
  stream.device_ = detail::resolve(device);
  if (stream.device_.is_cuda()) {
    stream.timeline_ = {std::shared_ptr<void>{}, &stream.gpu().default_stream()};
  }
  return stream;
}

// If this is inlined, GCC 12 can give a false warning about a dangling pointer.
DEVSEL_NOINLINE DEVSEL_INLINE StreamGuard::StreamGuard(Stream stream)
    : stream_{std::move(stream)},
      device_guard_{stream_.device()},
      outer_{std::exchange(detail::innermost_stream_guard, this)} {}

DEVSEL_INLINE const Stream* StreamGuard::find(Device device) {
  const StreamGuard* guard = detail::innermost_stream_guard;
  while (guard != nullptr && guard->stream_.device() != device) guard = guard->outer_;
  return guard == nullptr ? nullptr : &guard->stream_;
}

DEVSEL_INLINE Stream current_stream(Device device) {
  const Stream* guarded = StreamGuard::find(detail::resolve(device));
  return guarded != nullptr ? *guarded : default_stream(device);
}

DEVSEL_INLINE detail::Timeline& detail::current_timeline(Gpu& gpu) {
  const Stream* guarded = StreamGuard::find(gpu.device());
  return guarded != nullptr ? *guarded->timeline_ : gpu.default_stream();
}

}  // namespace devsel
