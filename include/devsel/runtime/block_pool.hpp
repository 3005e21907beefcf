#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <tuple>

#include <devsel/core/byte_size.hpp>
#include <devsel/runtime/pending_work.hpp>

namespace devsel::detail {

/// Requests of like size share segments, so that a small tensor cannot hold a huge one hostage.
enum class SizeClass : std::uint8_t { small, medium, large };

constexpr SizeClass size_class_of(std::size_t bytes) {
  if (bytes <= 1 * mib) return SizeClass::small;
  return bytes < 10 * mib ? SizeClass::medium : SizeClass::large;
}

/// How much to ask the system for when no cached block fits. These are PyTorch's sizes.
constexpr std::size_t segment_size_for(std::size_t bytes) {
  return size_class_of(bytes) == SizeClass::medium ? 20 * mib : round_up_bytes(bytes, 2 * mib);
}

/// A stretch of a segment. Its pending work outlives its tenants: whoever gets the block next is
/// ordered after that work, so a block can be reused at once.
struct Block {
  std::byte* data = nullptr;
  std::size_t size = 0;
  SizeClass size_class = SizeClass::small;
  Timeline* stream = nullptr;  ///< The only stream it is offered to; null for host memory.

  Block* previous = nullptr;  ///< Neighbours in the same segment.
  Block* next = nullptr;
  bool is_free = false;
  std::size_t used = 0;  ///< What its tenant counts for in the statistics.
  std::uint64_t freed_at = 0;
  PendingWork pending{};

  bool is_whole_segment() const { return previous == nullptr && next == nullptr; }
};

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

    remove(block);
    trim(block, bytes);
    return block;
  }

  /// Keeps the part of a block in use that lies beyond `bytes`.
  void trim(Block* block, std::size_t bytes) {
    if (block->size_class == SizeClass::large || block->size == bytes) return;

    auto* rest = new Block{.data = block->data + bytes,
                           .size = block->size - bytes,
                           .size_class = block->size_class,
                           .stream = block->stream,
                           .previous = block,
                           .next = block->next};
    rest->pending.inherit(block->pending);
    if (rest->next != nullptr) rest->next->previous = rest;
    block->next = rest;
    block->size = bytes;
    insert(rest);
  }

  void put(Block* block) {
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
    blocks_.erase(block);
    block->is_free = false;
    if (block->is_whole_segment()) idle_bytes_ -= block->size;
  }

  /// The size of the segments that hold nothing.
  std::size_t idle_bytes() const { return idle_bytes_; }

  /// The segment that has held nothing for longest, or null.
  Block* longest_idle() const {
    Block* oldest = nullptr;
    for (Block* block : blocks_) {
      const bool is_older = oldest == nullptr || block->freed_at < oldest->freed_at;
      if (block->is_whole_segment() && is_older) oldest = block;
    }
    return oldest;
  }

 private:
  struct BestFitOrder {
    using is_transparent = void;

    static auto key(const Block* block) {
      return std::tuple{reinterpret_cast<std::uintptr_t>(block->stream), block->size_class,
                        block->size, reinterpret_cast<std::uintptr_t>(block->data)};
    }

    bool operator()(const Block* a, const Block* b) const { return key(a) < key(b); }
  };

  void insert(Block* block) {
    blocks_.insert(block);
    block->is_free = true;
    block->freed_at = ++clock_;
    if (block->is_whole_segment()) idle_bytes_ += block->size;
  }

  static void absorb_next(Block* block) {
    Block* next = block->next;
    block->size += next->size;
    block->pending.inherit(next->pending);
    block->next = next->next;
    if (block->next != nullptr) block->next->previous = block;
    delete next;
  }

  std::set<Block*, BestFitOrder> blocks_;
  std::size_t idle_bytes_ = 0;
  std::uint64_t clock_ = 0;
};

}  // namespace devsel::detail
