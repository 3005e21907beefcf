#pragma once

#include <cstddef>
#include <cstdint>

#include "machine/scheduler.hpp"
#include "memory/address_space.hpp"

namespace devsel::sim {

enum class Access { read, write, atomic };

/// A copy may move uninitialised bytes and may reach every device. A kernel may do neither.
enum class Engine { kernel, copy };

/// The bytes of the word at `word` that lie in [begin, end), as a four-bit mask.
inline unsigned bytes_within(Address word, Address begin, Address end) {
  unsigned bytes = whole_word;
  if (word < begin) bytes &= whole_word << (begin - word);
  if (word + word_size > end) bytes &= whole_word >> (word + word_size - end);
  return bytes;
}

/// One running operation's way to global memory. It checks and records every access.
class Accessor {
 public:
  Accessor(const Operation& operation, Engine engine);

  /// Where the simulator keeps the `size` bytes at `address`.
  template <Access access>
  [[gnu::always_inline]] std::byte* touch(Address address, std::size_t size) {
    if (!allocation_->contains(address, size)) locate(address, size);

    // Most accesses are of one whole word, which needs neither masks nor a loop.
    const bool one_word = size == word_size && address % word_size == 0;
    const bool initialised =
        one_word ? touch_word<access>(address, whole_word) : touch_words<access>(address, size);

    // One written byte is enough, because Thrust copies structs with their padding.
    if (access != Access::write && !initialised) report_uninitialised(address, size);
    return allocation_->bytes + (address - allocation_->base);
  }

  /// The allocation of the last access.
  const Allocation& allocation() const { return *allocation_; }

 private:
  bool follows(OperationId other) const { return other <= clock_[records_[other].stream_index]; }

  template <Access access>
  [[gnu::noinline]] bool touch_words(Address address, std::size_t size) {
    const Address end = address + size;
    bool initialised = false;
    for (Address word = address - address % word_size; word < end; word += word_size) {
      initialised |= touch_word<access>(word, bytes_within(word, address, end));
    }
    return initialised;
  }

  /// Says whether any of `bytes` held a value.
  template <Access access>
  [[gnu::always_inline]] bool touch_word(Address word, unsigned bytes) {
    WordState& state = allocation_->word_at(word);
    const bool on_device = allocation_->kind == MemoryKind::device;
    const bool initialised = !on_device || (state.initialised_bytes & bytes) != 0;
    if (on_device && state.initialised_bytes == 0) poison(word);

    const bool both_atomic = access == Access::atomic && state.written_atomically;
    if ((state.written_bytes & bytes) != 0 && !both_atomic && !follows(state.writer)) {
      report_race(access, word, "written", state.writer);
    }

    if constexpr (access == Access::read) {
      record_read(state, bytes);
    } else {
      record_write(state, access, word, bytes);
    }
    return initialised;
  }

  void record_read(WordState& state, unsigned bytes) const {
    if (state.readers[0] == id_) {
      bytes |= state.read_bytes[0];
    } else if (!follows(state.readers[0])) {
      // A writer that follows this read need not follow that one, so both are kept.
      state.readers[1] = state.readers[0];
      state.read_bytes[1] = state.read_bytes[0];
    }
    state.readers[0] = id_;
    state.read_bytes[0] = static_cast<std::uint8_t>(bytes);
  }

  [[gnu::always_inline]] void record_write(WordState& state, Access access, Address word,
                                           unsigned bytes) const {
    for (std::size_t slot = 0; slot < 2; ++slot) {
      if ((state.read_bytes[slot] & bytes) != 0 && !follows(state.readers[slot])) {
        report_race(access, word, "read", state.readers[slot]);
      }
    }

    state.initialised_bytes |= static_cast<std::uint8_t>(bytes);
    if (state.writer == id_) bytes |= state.written_bytes;
    state.writer = id_;
    state.written_bytes = bytes & whole_word;
    state.written_atomically = access == Access::atomic;
  }

  /// Fresh device memory reads as 0xFF. It is filled on first touch, to keep its pages unmapped.
  void poison(Address word) const {
    *reinterpret_cast<std::uint32_t*>(allocation_->bytes + (word - allocation_->base)) = ~0U;
  }

  void locate(Address address, std::size_t size);
  void report_uninitialised(Address address, std::size_t size) const;
  [[noreturn]] void report_race(Access access, Address word, const char* verb,
                                OperationId other) const;

  static constexpr Allocation no_allocation{};

  OperationId id_;
  int device_;
  Engine engine_;
  const VectorClock& clock_;
  const OperationRecord* records_;
  const Allocation* allocation_ = &no_allocation;
};

}  // namespace devsel::sim
