#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include <devsel/core/device.hpp>
#include <devsel/core/error.hpp>
#include <devsel/runtime/stream.hpp>

namespace devsel {

/// A moment in a stream, to wait for or to time. One that was never recorded has already happened.
class Event {
 public:
  /// Marks the end of the work now in `stream`, in place of any earlier mark.
  void record(const Stream& stream) {
    if (stream.device().is_cpu()) {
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

  /// Records on the innermost StreamGuard's stream; with no guard, on the default stream of the
  /// GPU in use (the current one, if there are several); with no GPU in use, on the CPU.
  void record() {
    if (const StreamGuard* guard = detail::innermost_stream_guard) return record(guard->stream());

    const auto in_use = detail::gpus().in_use();
    if (in_use.size() > 1) return record(default_stream(DeviceType::cuda));
    record(default_stream(in_use.empty() ? Device{} : in_use.front()->device()));
  }

  /// Where it was last recorded.
  std::optional<Device> device() const { return device_; }

  /// Whether it has happened.
  bool query() const { return !is_on_gpu() || gpu().backend().query(native()); }

  /// Blocks until it has happened.
  void synchronize() const {
    if (!is_on_gpu()) return;
    gpu().backend().synchronize(native());
    detail::FaultLog::instance().throw_for(*timeline_);
  }

  /// Holds back the future work of `stream` until it has happened.
  void wait(const Stream& stream) const {
    if (is_on_gpu() && stream.device().is_cuda()) {
      gpu().backend().wait(stream.timeline_->native(), native());
    } else {
      synchronize();
    }
  }

  /// The milliseconds from this event to `end`. Blocks until both have happened.
  double elapsed_time(const Event& end) const {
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

 private:
  struct Destroy {
    detail::Gpu* gpu;

    void operator()(CUevent_st* event) const {
      if (detail::cuda_lost_to_fork) return;
      detail::best_effort([&] { gpu->backend().destroy({gpu->index(), event}); });
    }
  };

  bool is_on_gpu() const { return device_ && native_; }
  detail::Gpu& gpu() const { return detail::gpu_of(*device_); }
  detail::NativeEvent native() const { return {*device_->index(), native_.get()}; }

  std::optional<Device> device_;
  detail::Timeline* timeline_ = nullptr;
  std::unique_ptr<CUevent_st, Destroy> native_;
  std::chrono::steady_clock::time_point host_time_;
};

inline void Stream::wait_event(const Event& event) const { event.wait(*this); }

inline Event Stream::record_event() const {
  Event event;
  event.record(*this);
  return event;
}

}  // namespace devsel
