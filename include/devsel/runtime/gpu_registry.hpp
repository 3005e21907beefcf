#pragma once

#include <pthread.h>
#include <array>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <devsel/core/device.hpp>
#include <devsel/runtime/backend.hpp>
#include <devsel/runtime/diagnosis.hpp>
#include <devsel/runtime/fork.hpp>
#include <devsel/runtime/gpu.hpp>

namespace devsel::detail {

/// Starts CUDA on first need, probes each GPU on first need, and remembers the answers.
class GpuRegistry {
 public:
  DEVSEL_EXPORT static GpuRegistry& instance() {
    static auto* const registry = new GpuRegistry;
    return *registry;
  }

  bool has_started() const { return started_; }

  /// Counts the GPUs, which creates no context.
  Census census() {
    if (cuda_lost_to_fork) {
      return {0, unavailable(cuda::Reason::forked,
                             "this process was forked after its parent had started CUDA; fork "
                             "before the first use of CUDA, or start the child with exec")};
    }
    if (backend_factory == nullptr) {
      return {0, unavailable(cuda::Reason::built_without_cuda,
                             "this program was built without it; install the CUDA Toolkit and link "
                             "devsel::devsel, or compile with nvcc")};
    }
    if (!started_) start();
    return census_;
  }

  /// Null in a program built without CUDA.
  Backend* backend() {
    (void)census();
    return backend_;
  }

  /// Whether GPU `index` exists, without touching it.
  cuda::Status existence(int index) {
    const Census found = census();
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
    const bool valid = index >= 0 && index <= Device::max_index && !cuda_lost_to_fork;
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
    const int count = started_ ? census_.count : 0;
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
    cuda_lost_to_fork = !instance().started_ || instance().census_.count > 0;
  }

  void start() {
    const std::lock_guard lock{mutex_};
    if (started_) return;

    // First, since another thread may fork in the seconds that CUDA can take to start.
    pthread_atfork(nullptr, nullptr, &after_fork);
    backend_ = backend_factory();
    census_ = backend_->count_devices();
    if (census_.count > Device::max_index) census_.count = Device::max_index + 1;
    started_ = true;
  }

  std::mutex mutex_;
  std::atomic<bool> started_ = false;
  Backend* backend_ = nullptr;
  Census census_;
  std::array<Slot, Device::max_index + 1> slots_;
};

inline GpuRegistry& gpus() { return GpuRegistry::instance(); }

}  // namespace devsel::detail
