#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <utility>

#include <devsel/core/byte_size.hpp>
#include <devsel/core/device.hpp>
#include <devsel/runtime/host_caches.hpp>
#include <devsel/runtime/stream.hpp>

namespace devsel::detail {

enum class Tenure : std::uint8_t { owned, borrowed, read_only };

/// The bytes behind one or more tensors, and the record of who is using them.
class Storage {
 public:
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  /// The bare address. Order the access first, through Launch or wait_for_host.
  std::byte* data() const { return data_; }
  std::size_t bytes() const { return bytes_; }
  Device device() const { return device_; }
  Tenure tenure() const { return tenure_; }
  bool is_pinned() const { return device_.is_cpu() && pending_ != nullptr; }

  /// Null for ordinary host memory, which no stream uses beyond the end of a call.
  PendingWork* pending() const { return pending_; }

  /// Blocks until the host may access host storage.
  void wait_for_host(Access access) const {
    if (pending_ == nullptr) return;
    if (cuda_lost_to_fork) throw DeviceError("a pinned tensor cannot be used in a forked child");
    pending_->wait(access);
    pending_->for_each_writer([](Timeline& stream) { FaultLog::instance().throw_for(stream); });
  }

  /// Counts in-place changes, so that backward can tell when a saved tensor has been changed.
  std::uint64_t version() const { return version_.load(std::memory_order_relaxed); }
  void bump_version() { version_.fetch_add(1, std::memory_order_relaxed); }

 protected:
  Storage(std::size_t bytes, Device device, Tenure tenure = Tenure::owned)
      : bytes_{bytes}, device_{device}, tenure_{tenure} {}
  ~Storage() = default;

  void attach(void* data, PendingWork* pending = nullptr) {
    data_ = static_cast<std::byte*>(data);
    pending_ = pending;
  }

 private:
  std::byte* data_ = nullptr;
  std::size_t bytes_;
  Device device_;
  Tenure tenure_;
  PendingWork* pending_ = nullptr;
  std::atomic<std::uint64_t> version_ = 0;
};

/// No bytes, on a GPU.
class EmptyStorage final : public Storage {
 public:
  explicit EmptyStorage(Device device) : Storage{0, device} {}
};

/// A few host bytes, held in the same allocation as their record.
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
    // Aligning by hand is several times as fast as aligned_alloc, but would hide overruns.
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

/// A block from a caching allocator. `tracked` says whether streams may use it.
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
    if (pending() == nullptr || !cuda_lost_to_fork) allocator_.deallocate(block_);
  }

 private:
  CachingAllocator& allocator_;
  Block* block_;
};

/// Memory that someone else owns. `loan` is let go of once we have finished with it.
class BorrowedStorage final : public Storage {
 public:
  BorrowedStorage(void* data, std::size_t bytes, Device device, Tenure tenure = Tenure::borrowed,
                  std::shared_ptr<void> loan = {})
      : Storage{bytes, device, tenure}, loan_{std::move(loan)} {
    attach(data, device.is_cuda() ? &work_ : nullptr);
    // The owner may still be filling it, on the current stream.
    if (device.is_cuda()) work_.lend(current_timeline(gpu_of(device)));
  }

  /// Waits for our work, so that the owner may then free the memory.
  ~BorrowedStorage() {
    if (!cuda_lost_to_fork) best_effort([&] { work_.wait(Access::write); });
  }

 private:
  std::shared_ptr<void> loan_;
  PendingWork work_;
};

inline std::shared_ptr<Storage> make_host_storage(std::size_t bytes) {
  if (caching_is_disabled()) return std::make_shared<HeapStorage>(bytes);
  if (bytes <= InlineStorage::capacity) return std::make_shared<InlineStorage>(bytes);
  if (bytes < HeapStorage::preferred_limit) return std::make_shared<HeapStorage>(bytes);
  return std::make_shared<CachedStorage>(bytes, Device{}, host_allocator(), nullptr, false);
}

/// Uninitialised storage on a resolved device.
inline std::shared_ptr<Storage> make_storage(std::size_t bytes, Device device) {
  if (device.is_cpu()) return reclaiming_host_caches([=] { return make_host_storage(bytes); });

  Gpu& gpu = gpu_of(device);
  if (bytes == 0) return std::make_shared<EmptyStorage>(device);
  return std::make_shared<CachedStorage>(bytes, device, gpu.allocator(), &current_timeline(gpu),
                                         true);
}

/// Uninitialised pinned storage; ordinary host storage where there is no GPU.
inline std::shared_ptr<Storage> make_pinned_storage(std::size_t bytes) {
  CachingAllocator* allocator = pinned_allocator();
  if (allocator == nullptr) return make_storage(bytes, Device{});
  return reclaiming_host_caches(
      [=] { return std::make_shared<CachedStorage>(bytes, Device{}, *allocator, nullptr, true); });
}

}  // namespace devsel::detail
