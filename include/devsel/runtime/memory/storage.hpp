#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include <devsel/core/device.hpp>
#include <devsel/runtime/streams/access.hpp>

namespace devsel::detail {

class PendingWork;

enum class Ownership : std::uint8_t { owned, borrowed, read_only };

/// What the trace of a model that is being frozen knows about a storage.
enum class TraceMark : std::uint8_t {
  none,
  blank,     ///< Nothing has been written to it.
  noted,     ///< The trace has a copy of its present values.
  variable,  ///< Its values depend on the model's inputs.
};

/// The memory behind one or more tensors, and the record of the streams that are using it.
class Storage {
 public:
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  /// The raw address, with no synchronisation. Synchronise first, through Launch or wait_for_host.
  std::byte* data() const { return data_; }
  std::size_t bytes() const { return bytes_; }
  Device device() const { return device_; }
  Ownership ownership() const { return ownership_; }
  bool is_pinned() const { return device_.is_cpu() && pending_ != nullptr; }

  /// Null for ordinary host memory, which no stream uses beyond the end of a call.
  PendingWork* pending() const { return pending_; }

  /// Blocks until the host may access host storage.
  void wait_for_host(Access access) const;

  /// Makes it safe to use a raw pointer. Host memory can then be accessed at once, and GPU memory
  /// by work that is queued on the current stream.
  void prepare_for_raw_access() const;

  /// Counts in-place changes, so that backward can tell when a saved tensor has been changed.
  std::uint64_t version() const { return version_.load(std::memory_order_relaxed); }
  void bump_version() { version_.fetch_add(1, std::memory_order_relaxed); }

  /// Call it before any use that a trace cannot record. Throws if the values are variable.
  void bypass_trace() const;

  mutable TraceMark trace_mark = TraceMark::none;

 protected:
  Storage(std::size_t bytes, Device device, Ownership ownership = Ownership::owned)
      : bytes_{bytes}, device_{device}, ownership_{ownership} {}
  ~Storage() = default;

  void attach(void* data, PendingWork* pending = nullptr) {
    data_ = static_cast<std::byte*>(data);
    pending_ = pending;
  }

 private:
  std::byte* data_ = nullptr;
  std::size_t bytes_;
  Device device_;
  Ownership ownership_;
  PendingWork* pending_ = nullptr;
  std::atomic<std::uint64_t> version_ = 0;
};

/// Throws for the "meta" device.
void check_has_values(const char* op, Device device);

/// Uninitialised host storage that is never cached, and is no larger than was asked for.
std::shared_ptr<Storage> make_heap_storage(std::size_t bytes);

/// Wraps memory that someone else owns. `keep_alive` is released once we have finished with it.
std::shared_ptr<Storage> borrow_storage(void* data, std::size_t bytes, Device device,
                                        Ownership ownership = Ownership::borrowed,
                                        std::shared_ptr<void> keep_alive = {});

/// Uninitialised storage on `device`, which must have been through resolve().
std::shared_ptr<Storage> make_storage(std::size_t bytes, Device device);

/// Whether there is a GPU to pin memory for.
bool can_pin_memory();

/// Uninitialised pinned storage; ordinary host storage where there is no GPU.
std::shared_ptr<Storage> make_pinned_storage(std::size_t bytes);

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/runtime/memory/storage-inl.hpp>
#endif
