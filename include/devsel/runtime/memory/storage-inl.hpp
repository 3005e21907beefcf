#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <utility>

#include <devsel/core/byte_size.hpp>
#include <devsel/core/device.hpp>
#include <devsel/runtime/memory/host_caches.hpp>
#include <devsel/runtime/memory/storage.hpp>
#include <devsel/runtime/streams/fault_log.hpp>
#include <devsel/runtime/streams/stream.hpp>

namespace devsel::detail {

DEVSEL_INLINE void check_has_values(const char* op, Device device) {
  if (!device.is_meta()) return;
  throw DeviceError(std::string{op} +
                    ": a tensor on \"meta\" has no values; give a module some with "
                    "load_state_dict(state, true, /*assign=*/true) or to_empty(device)");
}

DEVSEL_INLINE void Storage::bypass_trace() const {
  if (trace_mark == TraceMark::none) return;
  if (trace_mark == TraceMark::variable) {
    throw Error(
        "freeze: the model takes a value that depends on its inputs to the host, to another device "
        "or to another thread, as item(), data_ptr(), nonzero() and indexing by a mask do; the "
        "frozen model would not follow it, so use where(), or move that part out of the model");
  }
  trace_mark = TraceMark::none;
}

DEVSEL_INLINE void Storage::wait_for_host(Access access) const {
  bypass_trace();
  if (pending_ == nullptr) return;
  if (forked_after_cuda_init) throw DeviceError("a pinned tensor cannot be used in a forked child");
  pending_->wait(access);
  pending_->for_each_writer([](Timeline& stream) { FaultLog::instance().throw_for(stream); });
}

DEVSEL_INLINE void Storage::prepare_for_raw_access() const {
  check_has_values("data_ptr", device_);
  bypass_trace();
  if (device_.is_cpu()) {
    wait_for_host(Access::write);
  } else if (pending_ != nullptr) {
    pending_->expose_to(current_timeline(gpu_of(device_)));
  }
}

/// Storage that needs no allocation: zero bytes on a GPU, or any number on "meta".
class EmptyStorage final : public Storage {
 public:
  EmptyStorage(std::size_t bytes, Device device) : Storage{bytes, device} {}
};

/// A few host bytes, held inside the Storage object to save an allocation.
class InlineStorage final : public Storage {
 public:
  static constexpr std::size_t capacity = 64;

  explicit InlineStorage(std::size_t bytes) : Storage{bytes, Device{}} { attach(buffer_); }

 private:
  alignas(16) std::byte buffer_[capacity];
};

/// Host bytes from malloc, which recycles them well at modest sizes.
class HeapStorage final : public Storage {
 public:
  static constexpr std::size_t preferred_limit = 64 * kib;

  explicit HeapStorage(std::size_t bytes) : Storage{bytes, Device{}} {
    // Aligning by hand is several times as fast as aligned_alloc. The padding would hide overruns
    // from a memory checker, so there is none when caching is off.
    const std::size_t slack = caching_is_disabled() ? 0 : cache_line - 1;
    allocation_ = std::malloc(bytes + slack);
    if (allocation_ == nullptr) {
      throw OutOfMemory("out of memory on cpu: requested " + readable_bytes(bytes));
    }
    const std::size_t padding = -reinterpret_cast<std::uintptr_t>(allocation_) & slack;
    attach(static_cast<std::byte*>(allocation_) + padding);
  }

  ~HeapStorage() { std::free(allocation_); }

 private:
  static constexpr std::size_t cache_line = 64;
  void* allocation_;
};

/// A block from a caching allocator. `tracked` is true if streams may use it, so that their pending
/// work must be recorded.
class CachedStorage final : public Storage {
 public:
  CachedStorage(std::size_t bytes, Device device, CachingAllocator& allocator, Timeline* stream,
                bool tracked)
      : Storage{bytes, device},
        allocator_{allocator},
        block_{allocator.allocate(bytes == 0 ? 1 : bytes, stream)} {
    attach(block_->data, tracked ? &block_->pending : nullptr);
  }

  ~CachedStorage() {
    if (pending() == nullptr || !forked_after_cuda_init) allocator_.deallocate(block_);
  }

 private:
  CachingAllocator& allocator_;
  Block* block_;
};

class BorrowedStorage final : public Storage {
 public:
  BorrowedStorage(void* data, std::size_t bytes, Device device, Ownership ownership,
                  std::shared_ptr<void> keep_alive)
      : Storage{bytes, device, ownership}, keep_alive_{std::move(keep_alive)} {
    attach(data, device.is_cuda() ? &work_ : nullptr);
    // The owner may still be writing the memory, with work queued on the current stream.
    if (device.is_cuda()) work_.expose_to(current_timeline(gpu_of(device)));
  }

  /// Waits for our work, so that the owner may then free the memory.
  ~BorrowedStorage() {
    if (!forked_after_cuda_init) best_effort([&] { work_.wait(Access::write); });
  }

 private:
  std::shared_ptr<void> keep_alive_;
  PendingWork work_;
};

DEVSEL_INLINE std::shared_ptr<Storage> make_heap_storage(std::size_t bytes) {
  return std::make_shared<HeapStorage>(bytes);
}

DEVSEL_INLINE std::shared_ptr<Storage> borrow_storage(void* data, std::size_t bytes, Device device,
                                                      Ownership ownership,
                                                      std::shared_ptr<void> keep_alive) {
  return std::make_shared<BorrowedStorage>(data, bytes, device, ownership, std::move(keep_alive));
}

inline std::shared_ptr<Storage> make_host_storage(std::size_t bytes) {
  if (caching_is_disabled()) return std::make_shared<HeapStorage>(bytes);
  if (bytes <= InlineStorage::capacity) return std::make_shared<InlineStorage>(bytes);
  if (bytes < HeapStorage::preferred_limit) return std::make_shared<HeapStorage>(bytes);
  return std::make_shared<CachedStorage>(bytes, Device{}, host_allocator(), nullptr, false);
}

DEVSEL_INLINE std::shared_ptr<Storage> make_storage(std::size_t bytes, Device device) {
  if (device.is_cpu())
    return retry_after_emptying_host_caches([=] { return make_host_storage(bytes); });

  if (device.is_meta()) return std::make_shared<EmptyStorage>(bytes, device);

  Gpu& gpu = gpu_of(device);
  if (bytes == 0) return std::make_shared<EmptyStorage>(0, device);
  return std::make_shared<CachedStorage>(bytes, device, gpu.allocator(), &current_timeline(gpu),
                                         true);
}

DEVSEL_INLINE bool can_pin_memory() { return pinned_allocator() != nullptr; }

DEVSEL_INLINE std::shared_ptr<Storage> make_pinned_storage(std::size_t bytes) {
  CachingAllocator* allocator = pinned_allocator();
  if (allocator == nullptr) return make_storage(bytes, Device{});
  return retry_after_emptying_host_caches(
      [=] { return std::make_shared<CachedStorage>(bytes, Device{}, *allocator, nullptr, true); });
}

}  // namespace devsel::detail
