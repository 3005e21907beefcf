#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <devsel/core/device.hpp>
#include <devsel/platform/process.hpp>
#include <devsel/runtime/backend.hpp>
#include <devsel/runtime/fork.hpp>
#include <devsel/runtime/gpu.hpp>
#include <devsel/runtime/selection/diagnosis.hpp>

namespace devsel::detail {

#ifdef _WIN32
inline constexpr const char* how_to_build_with_cuda = "on Windows, the CUDA backend needs WSL";
#else
inline constexpr const char* how_to_build_with_cuda =
    "install the CUDA Toolkit and configure with -DDEVSEL_CUDA=ON, or compile with nvcc";
#endif

/// Starts CUDA and tests each GPU when it is first needed, and caches the results.
class GpuRegistry {
 public:
  DEVSEL_SINGLETON static GpuRegistry& instance() {
    static auto* const registry = new GpuRegistry;
    return *registry;
  }

  bool has_started() const { return started_; }

  /// Counts the GPUs, without creating a CUDA context.
  DeviceCount device_count() {
    if (forked_after_cuda_init) {
      return {0, unavailable(cuda::Reason::forked,
                             "this process was forked after its parent had started CUDA; fork "
                             "before the first use of CUDA, or start the child with exec")};
    }
    if (backend_factory == nullptr) {
      return {0, unavailable(
                     cuda::Reason::built_without_cuda,
                     std::string{"this program was built without it; "} + how_to_build_with_cuda)};
    }
    if (!started_) start();
    return counted_;
  }

  /// Null in a program built without CUDA.
  Backend* backend() {
    (void)device_count();
    return backend_;
  }

  /// Whether GPU `index` exists. Creates no CUDA context.
  cuda::Status existence(int index) {
    const DeviceCount found = device_count();
    if (!found.status.usable || (index >= 0 && index < found.count)) return found.status;

    return unavailable(cuda::Reason::no_such_device,
                       "there is no cuda:" + std::to_string(index) + ", as this process sees " +
                           std::to_string(found.count) + " GPU(s), numbered from 0");
  }

  /// Whether a kernel runs on GPU `index`. The first call creates a context there.
  cuda::Status probe(int index) {
    cuda::Status exists = existence(index);
    if (!exists.usable) return exists;

    const std::lock_guard lock{mutex_};
    Slot& slot = slot_at(index);
    if (!slot.status) {
      slot.status = backend_->probe(index);
      if (slot.status->usable) slot.gpu = new Gpu{*backend_, index};
    }
    return *slot.status;
  }

  bool has_failed_probe(int index) {
    const std::lock_guard lock{mutex_};
    const Slot& slot = slot_at(index);
    return slot.status && !slot.status->usable;
  }

  /// The GPU if it is already in use, else null.
  Gpu* find(int index) {
    const bool valid = index >= 0 && index <= Device::max_index && !forked_after_cuda_init;
    return valid ? slot_at(index).gpu.load() : nullptr;
  }

  /// The GPU, or a DeviceError that says why it cannot be used.
  Gpu& require(int index) {
    if (Gpu* gpu = find(index)) return *gpu;

    const cuda::Status status = probe(index);
    if (!status.usable) throw DeviceError(status.message);
    return *slot_at(index).gpu;
  }

  std::vector<Gpu*> in_use() {
    std::vector<Gpu*> gpus;
    const int count = started_ ? counted_.count : 0;
    for (int index = 0; index < count; ++index) {
      if (Gpu* gpu = find(index)) gpus.push_back(gpu);
    }
    return gpus;
  }

 private:
  struct Slot {
    std::optional<cuda::Status> status;
    std::atomic<Gpu*> gpu = nullptr;
  };

  Slot& slot_at(int index) { return slots_[static_cast<std::size_t>(index)]; }

  static void after_fork() {
    forked_after_cuda_init = !instance().started_ || instance().counted_.count > 0;
  }

  void start() {
    const std::lock_guard lock{mutex_};
    if (started_) return;

    // Register this first, since another thread may fork in the seconds that CUDA takes to start.
    platform::on_fork(nullptr, nullptr, &after_fork);
    backend_ = backend_factory();
    counted_ = backend_->count_devices();
    if (counted_.count > Device::max_index) counted_.count = Device::max_index + 1;
    started_ = true;
  }

  std::mutex mutex_;
  std::atomic<bool> started_ = false;
  Backend* backend_ = nullptr;
  DeviceCount counted_;
  std::array<Slot, Device::max_index + 1> slots_;
};

inline GpuRegistry& gpus() { return GpuRegistry::instance(); }

}  // namespace devsel::detail
