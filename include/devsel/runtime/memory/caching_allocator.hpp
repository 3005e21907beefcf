#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <devsel/core/byte_size.hpp>
#include <devsel/core/environment.hpp>
#include <devsel/core/error.hpp>
#include <devsel/runtime/memory/block_pool.hpp>

namespace devsel::detail {

/// Where an allocator's segments come from.
class MemorySource {
 public:
  virtual ~MemorySource() = default;

  /// For messages: "cuda:0", "pinned memory".
  virtual std::string name() const = 0;
  /// Null when memory has run out.
  virtual void* acquire(std::size_t bytes) = 0;
  virtual void release(void* memory, std::size_t bytes) = 0;
  virtual std::size_t free_bytes() = 0;
};

/// In bytes: what tensors use (allocated), and what has been taken from the system (reserved).
struct MemoryStats {
  std::size_t allocated = 0;
  std::size_t reserved = 0;
  std::size_t peak_allocated = 0;
  std::size_t peak_reserved = 0;
};

inline bool caching_is_disabled() {
  static const bool disabled = parse_integer(environment("DEVSEL_NO_CACHE")).value_or(0) != 0;
  return disabled;
}

/// Keeps freed memory for reuse, since the system's allocators are slow, and CUDA's also
/// synchronise the GPU. There is one for each GPU, one for pinned memory, and one for large host
/// tensors. Thread-safe.
class CachingAllocator {
 public:
  static constexpr std::size_t unlimited = SIZE_MAX;

  /// At most `cache_limit` bytes of empty segments are kept; with `caches` off, none.
  CachingAllocator(std::unique_ptr<MemorySource> source, std::size_t cache_limit,
                   bool caches = !caching_is_disabled())
      : source_{std::move(source)}, cache_limit_{caches ? cache_limit : 0} {}

  /// `stream` is the one that will use the block first, or null if the host will.
  Block* allocate(std::size_t bytes, Timeline* stream) {
    const std::lock_guard lock{mutex_};
    const std::size_t rounded = round_up_bytes(bytes, alignment);
    collect_in_flight(in_flight_limit);

    Block* block = find(bytes, rounded, stream);
    if (block == nullptr) {
      collect_in_flight(0);
      shrink_to(0);
      block = find(bytes, rounded, stream);
    }
    if (block == nullptr) out_of_memory(bytes);

    block->used = rounded;
    stats_.allocated += rounded;
    if (stats_.allocated > stats_.peak_allocated) stats_.peak_allocated = stats_.allocated;
    return block;
  }

  /// Ignores errors: the block stays cached, and its next user still waits for its pending work.
  void deallocate(Block* block) noexcept {
    const std::lock_guard lock{mutex_};
    stats_.allocated -= block->used;

    // Set aside a host block that a copy still uses, since reusing it would block the host. A GPU
    // block can be reused at once, because a stream just queues its work behind the copy.
    const bool set_aside = block->stream == nullptr && block->pending.any() && cache_limit_ > 0;
    best_effort([&] { block->pending.close(block->stream); });
    if (!set_aside || !best_effort([&] { in_flight_.push_back(block); })) pool_.put(block);
    best_effort([&] { shrink_to(cache_limit_); });
  }

  /// Gives every empty segment back to the system.
  void empty_cache() {
    const std::lock_guard lock{mutex_};
    collect_in_flight(0);
    shrink_to(0);
  }

  MemoryStats stats() {
    const std::lock_guard lock{mutex_};
    return stats_;
  }

  void reset_peaks() {
    const std::lock_guard lock{mutex_};
    stats_.peak_allocated = stats_.allocated;
    stats_.peak_reserved = stats_.reserved;
  }

  /// Locked during fork(), so that the child does not inherit a half-updated allocator.
  std::mutex& mutex() { return mutex_; }

 private:
  static constexpr std::size_t alignment = 512;
  static constexpr std::size_t in_flight_limit = 256 * mib;

  Block* find(std::size_t bytes, std::size_t rounded, Timeline* stream) {
    // With caching off, allocate the exact size, so that a memory checker can detect overruns.
    if (cache_limit_ == 0) return new_segment(bytes, SizeClass::large, stream);
    if (Block* cached = pool_.take(rounded, stream)) return cached;

    const SizeClass size_class = size_class_of(rounded);
    Block* segment = new_segment(segment_size_for(rounded), size_class, stream);
    if (segment == nullptr) segment = new_segment(rounded, size_class, stream);
    if (segment == nullptr) return nullptr;

    pool_.put(segment);
    return pool_.cut(segment, rounded);
  }

  Block* new_segment(std::size_t bytes, SizeClass size_class, Timeline* stream) {
    auto segment = Block::make(bytes, size_class, stream);
    segment->data = static_cast<std::byte*>(source_->acquire(bytes));
    if (segment->data == nullptr) return nullptr;

    stats_.reserved += bytes;
    if (stats_.reserved > stats_.peak_reserved) stats_.peak_reserved = stats_.reserved;
    return segment.release();
  }

  /// Returns blocks to the pool once their asynchronous copies have finished. Waits for the oldest
  /// copies while more than `limit` bytes are still in flight.
  void collect_in_flight(std::size_t limit) {
    std::size_t remaining = 0;
    for (const Block* block : in_flight_) remaining += block->size;

    while (!in_flight_.empty()) {
      Block* oldest = in_flight_.front();
      if (remaining > limit) oldest->pending.wait(Access::write);
      if (!oldest->pending.is_finished()) return;

      remaining -= oldest->size;
      in_flight_.erase(in_flight_.begin());
      pool_.put(oldest);
    }
  }

  void shrink_to(std::size_t limit) {
    while (pool_.idle_bytes() > limit) {
      Block* segment = pool_.longest_idle();
      segment->pending.wait(Access::write);
      source_->release(segment->data, segment->size);

      stats_.reserved -= segment->size;
      pool_.remove(segment);
      delete segment;
    }
  }

  [[noreturn]] DEVSEL_COLD void out_of_memory(std::size_t bytes) {
    throw OutOfMemory("out of memory on " + source_->name() + ": requested " +
                      readable_bytes(bytes) + ", with " + readable_bytes(stats_.allocated) +
                      " allocated, " + readable_bytes(stats_.reserved) + " reserved and " +
                      readable_bytes(source_->free_bytes()) + " free");
  }

  std::mutex mutex_;
  std::unique_ptr<MemorySource> source_;
  std::size_t cache_limit_;
  BlockPool pool_;
  std::vector<Block*> in_flight_;
  MemoryStats stats_;
};

}  // namespace devsel::detail
