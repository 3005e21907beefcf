#include "interpreter/shared_memory.hpp"

#include <algorithm>
#include <cstring>

#include "machine/diagnosis.hpp"
#include "memory/accessor.hpp"

namespace devsel::sim {

SharedMemory::SharedMemory(std::size_t size, bool lanes_are_ordered)
    : bytes_(size), history_(size / word_size + 1), lanes_are_ordered_(lanes_are_ordered) {}

void SharedMemory::start_block() {
  std::fill(bytes_.begin(), bytes_.end(), std::byte{0xFF});
  synchronise_block();
}

std::byte* SharedMemory::at(std::size_t offset, std::size_t size) {
  if (offset + size > bytes_.size()) {
    diagnose("out of bounds: ", size, " bytes at offset ", offset, " of the block's ",
             bytes_.size(), " bytes of shared memory");
  }
  return &bytes_[offset];
}

const std::byte* SharedMemory::read(unsigned thread, std::size_t offset, std::size_t size) {
  const std::byte* value = at(offset, size);
  for (std::size_t word = offset - offset % word_size; word < offset + size; word += word_size) {
    const unsigned bytes = bytes_within(word, offset, offset + size);
    WordHistory& history = history_[word / word_size];
    check(history.write, thread, bytes, word);

    record_read(history, thread, bytes);
  }
  return value;
}

void SharedMemory::write(unsigned thread, std::size_t offset, const std::byte* value,
                         std::size_t size) {
  // Many threads setting one flag to the same value is common, and harmless.
  std::byte* destination = at(offset, size);
  if (std::memcmp(destination, value, size) == 0) return;
  std::memcpy(destination, value, size);

  for (std::size_t word = offset - offset % word_size; word < offset + size; word += word_size) {
    const unsigned bytes = bytes_within(word, offset, offset + size);
    WordHistory& history = history_[word / word_size];
    check(history.write, thread, bytes, word);
    for (const Visit& earlier_read : history.reads) check(earlier_read, thread, bytes, word);
    history.write = visit(thread, bytes);
  }
}

SharedMemory::Visit SharedMemory::visit(unsigned thread, unsigned bytes) const {
  return {now_, static_cast<std::uint16_t>(thread), static_cast<std::uint8_t>(bytes)};
}

/// A warp's lanes must not crowd out another warp's read, which only __syncthreads can order.
void SharedMemory::record_read(WordHistory& history, unsigned thread, unsigned bytes) const {
  auto& [last, other] = history.reads;
  const bool same_warp = last.thread / warp_size == thread / warp_size;
  const bool other_is_foreign =
      other.time >= block_barrier_ && other.thread / warp_size != thread / warp_size;

  if (last.thread != thread && !(same_warp && other_is_foreign)) other = last;
  last = visit(thread, bytes);
}

void SharedMemory::check(const Visit& earlier, unsigned thread, unsigned bytes,
                         std::size_t offset) const {
  if (earlier.time < block_barrier_ || earlier.thread == thread) return;
  if ((earlier.bytes & bytes) == 0) return;

  const unsigned warp = thread / warp_size;
  const bool same_warp = earlier.thread / warp_size == warp;
  if (same_warp && (lanes_are_ordered_ || earlier.time < warp_barriers_[warp])) return;

  diagnose("race in shared memory: threads ", earlier.thread, " and ", thread, " use offset ",
           offset, " with no ", same_warp ? "__syncwarp" : "__syncthreads", " between them");
}

}  // namespace devsel::sim
