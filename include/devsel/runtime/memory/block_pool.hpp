#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <tuple>
#include <utility>

#include <devsel/core/byte_size.hpp>
#include <devsel/core/error.hpp>
#include <devsel/runtime/streams/pending_work.hpp>

namespace devsel::detail {

/// A segment is one allocation from the system. Only requests of the same size class share one, so
/// that a small tensor cannot stop a huge segment from being released.
enum class SizeClass : std::uint8_t { small, medium, large };

constexpr SizeClass size_class_of(std::size_t bytes) {
  if (bytes <= 1 * mib) return SizeClass::small;
  return bytes < 10 * mib ? SizeClass::medium : SizeClass::large;
}

/// How much to ask the system for when no cached block fits. These are PyTorch's sizes.
constexpr std::size_t segment_size_for(std::size_t bytes) {
  return size_class_of(bytes) == SizeClass::medium ? 20 * mib : round_up_bytes(bytes, 2 * mib);
}

struct Block;

struct BestFitOrder {
  using is_transparent = void;
  bool operator()(const Block* a, const Block* b) const;
};

using FreeBlocks = std::set<Block*, BestFitOrder>;

/// A contiguous part of a segment. Its pending work is remembered after it is freed, and the next
/// allocation waits for that work, so a block can be reused at once.
struct Block {
  std::byte* data = nullptr;
  std::size_t size = 0;
  SizeClass size_class = SizeClass::small;
  Timeline* stream = nullptr;  ///< The only stream that may allocate it; null for host memory.

  Block* previous = nullptr;  ///< Neighbours in the same segment.
  Block* next = nullptr;
  bool is_free = false;
  std::size_t used = 0;  ///< The bytes that it adds to MemoryStats::allocated.
  std::uint64_t freed_at = 0;
  PendingWork pending{};
  FreeBlocks::node_type entry{};  ///< Its std::set node, kept so that freeing never allocates.

  static std::unique_ptr<Block> make(std::size_t size, SizeClass size_class, Timeline* stream) {
    auto block = std::make_unique<Block>();
    block->size = size;
    block->size_class = size_class;
    block->stream = stream;

    FreeBlocks alone{block.get()};
    block->entry = alone.extract(alone.begin());
    return block;
  }

  bool is_whole_segment() const { return previous == nullptr && next == nullptr; }
};

inline bool BestFitOrder::operator()(const Block* a, const Block* b) const {
  const auto key = [](const Block* block) {
    return std::tuple{reinterpret_cast<std::uintptr_t>(block->stream), block->size_class,
                      block->size, reinterpret_cast<std::uintptr_t>(block->data)};
  };
  return key(a) < key(b);
}

/// The free blocks of an allocator: best fit, with splitting and merging. Not thread-safe.
class BlockPool {
 public:
  /// Removes and returns the best fit, cut to size, or null.
  Block* take(std::size_t bytes, Timeline* stream) {
    const SizeClass size_class = size_class_of(bytes);
    const Block wanted{.size = bytes, .size_class = size_class, .stream = stream};
    const auto fit = blocks_.lower_bound(&wanted);
    if (fit == blocks_.end()) return nullptr;

    Block* block = *fit;
    if (block->stream != stream || block->size_class != size_class) return nullptr;
    // A large block is never split, so refuse one that would mostly go to waste.
    if (size_class == SizeClass::large && block->size > bytes + (bytes / 4)) return nullptr;

    return cut(block, bytes);
  }

  /// Removes the first `bytes` of a free block, or all of a large one. A failure changes nothing.
  Block* cut(Block* block, std::size_t bytes) {
    if (block->size_class == SizeClass::large || block->size == bytes) {
      remove(block);
      return block;
    }

    auto rest = Block::make(block->size - bytes, block->size_class, block->stream);
    rest->pending.inherit(block->pending);
    remove(block);

    rest->data = block->data + bytes;
    rest->previous = block;
    rest->next = std::exchange(block->next, rest.get());
    if (rest->next != nullptr) rest->next->previous = rest.get();
    block->size = bytes;
    insert(rest.release());
    return block;
  }

  /// Adds a block to the pool, merging it with its free neighbours.
  void put(Block* block) noexcept {
    if (block->next != nullptr && block->next->is_free) {
      remove(block->next);
      absorb_next(block);
    }
    if (block->previous != nullptr && block->previous->is_free) {
      block = block->previous;
      remove(block);
      absorb_next(block);
    }
    insert(block);
  }

  void remove(Block* block) {
    block->entry = blocks_.extract(block);
    block->is_free = false;
    if (block->is_whole_segment()) idle_bytes_ -= block->size;
  }

  /// The total size of the segments that are entirely free.
  std::size_t idle_bytes() const { return idle_bytes_; }

  /// The segment that has been entirely free for longest, or null.
  Block* longest_idle() const {
    Block* oldest = nullptr;
    for (Block* block : blocks_) {
      const bool is_older = oldest == nullptr || block->freed_at < oldest->freed_at;
      if (block->is_whole_segment() && is_older) oldest = block;
    }
    return oldest;
  }

 private:
  void insert(Block* block) {
    blocks_.insert(std::move(block->entry));
    block->is_free = true;
    block->freed_at = ++clock_;
    if (block->is_whole_segment()) idle_bytes_ += block->size;
  }

  static void absorb_next(Block* block) {
    Block* next = block->next;
    block->size += next->size;
    if (!best_effort([&] { block->pending.inherit(next->pending); })) {
      best_effort([&] { next->pending.wait(Access::write); });
    }
    block->next = next->next;
    if (block->next != nullptr) block->next->previous = block;
    delete next;
  }

  FreeBlocks blocks_;
  std::size_t idle_bytes_ = 0;
  std::uint64_t clock_ = 0;
};

}  // namespace devsel::detail
