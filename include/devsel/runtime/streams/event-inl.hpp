#pragma once

#include <chrono>

#include <devsel/core/device.hpp>
#include <devsel/core/error.hpp>
#include <devsel/runtime/streams/event.hpp>
#include <devsel/runtime/streams/fault_log.hpp>
#include <devsel/runtime/streams/stream.hpp>

namespace devsel {

DEVSEL_INLINE void Event::record(const Stream& stream) {
  if (!stream.device().is_cuda()) {
    native_.reset();
    host_time_ = std::chrono::steady_clock::now();
  } else {
    detail::Gpu& gpu = stream.gpu();
    if (device_ != stream.device()) {
      device_.reset();
      native_ = {gpu.backend().create_event(gpu.index(), true).handle, Destroy{&gpu}};
    }
    gpu.backend().record({gpu.index(), native_.get()}, stream.timeline_->native());
  }
  device_ = stream.device();
  timeline_ = stream.timeline_.get();
}

DEVSEL_INLINE void Event::record() {
  if (const StreamGuard* guard = detail::innermost_stream_guard) return record(guard->stream());

  const auto in_use = detail::gpus().in_use();
  if (in_use.size() > 1) return record(default_stream(DeviceType::cuda));
  record(default_stream(in_use.empty() ? Device{} : in_use.front()->device()));
}

DEVSEL_INLINE bool Event::query() const { return !is_on_gpu() || gpu().backend().query(native()); }

DEVSEL_INLINE void Event::synchronize() const {
  if (!is_on_gpu()) return;
  gpu().backend().synchronize(native());
  detail::FaultLog::instance().throw_for(*timeline_);
}

DEVSEL_INLINE void Event::wait(const Stream& stream) const {
  if (is_on_gpu() && stream.device().is_cuda()) {
    gpu().backend().wait(stream.timeline_->native(), native());
  } else {
    synchronize();
  }
}

DEVSEL_INLINE double Event::elapsed_time(const Event& end) const {
  if (!device_ || !end.device_) throw Error("elapsed_time: record both events first");
  if (device_ != end.device_) {
    throw DeviceError("elapsed_time: the events were recorded on different devices (" +
                      device_->str() + " and " + end.device_->str() + ")");
  }
  if (!is_on_gpu()) {
    return std::chrono::duration<double, std::milli>{end.host_time_ - host_time_}.count();
  }
  synchronize();
  end.synchronize();
  return gpu().backend().elapsed_milliseconds(native(), end.native());
}

DEVSEL_INLINE detail::Gpu& Event::gpu() const { return detail::gpu_of(*device_); }

DEVSEL_INLINE detail::NativeEvent Event::native() const {
  return {*device_->index(), native_.get()};
}

DEVSEL_INLINE void Event::Destroy::operator()(CUevent_st* event) const {
  if (detail::forked_after_cuda_init) return;
  detail::best_effort([&] { gpu->backend().destroy({gpu->index(), event}); });
}

DEVSEL_INLINE void Stream::wait_event(const Event& event) const { event.wait(*this); }

DEVSEL_INLINE Event Stream::record_event() const {
  Event event;
  event.record(*this);
  return event;
}

}  // namespace devsel
