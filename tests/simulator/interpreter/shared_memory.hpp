#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "interpreter/program.hpp"

namespace devsel::sim {

/// A block's shared memory, which notices two threads using a word with no barrier between them.
/// The lanes of one warp count as ordered unless they run one at a time.
class SharedMemory {
 public:
  SharedMemory(std::size_t size, bool lanes_are_ordered);

  void start_block();
  void synchronise_block() { block_barrier_ = ++now_; }
  void synchronise_warp(unsigned warp) { warp_barriers_[warp] = ++now_; }

  /// Checks only the bounds, which is all that volatile and atomic accesses need.
  std::byte* at(std::size_t offset, std::size_t size);

  const std::byte* read(unsigned thread, std::size_t offset, std::size_t size);
  void write(unsigned thread, std::size_t offset, const std::byte* value, std::size_t size);

 private:
  struct Visit {
    std::uint32_t time = 0;
    std::uint16_t thread = 0;
    std::uint8_t bytes = 0;
  };

  struct WordHistory {
    Visit write;
    Visit reads[2];  // By different threads, so that a thread's own read hides nobody's.
  };

  Visit visit(unsigned thread, unsigned bytes) const;
  void record_read(WordHistory& history, unsigned thread, unsigned bytes) const;
  void check(const Visit& earlier, unsigned thread, unsigned bytes, std::size_t offset) const;

  std::vector<std::byte> bytes_;
  std::vector<WordHistory> history_;
  bool lanes_are_ordered_;

  std::uint32_t now_ = 0;
  std::uint32_t block_barrier_ = 0;
  std::array<std::uint32_t, 32> warp_barriers_{};
};

}  // namespace devsel::sim
