#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "machine/vector_clock.hpp"

namespace devsel::sim {

using Address = std::uint64_t;

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

inline std::byte* pointer_to(Address address) {
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

inline constexpr std::size_t word_size = 4;
inline constexpr unsigned whole_word = 0xF;  ///< As a mask with a bit for each byte.

/// The history of one word. The byte masks keep neighbours within a word from seeming to race.
struct WordState {
  OperationId writer;
  OperationId readers[2];
  std::uint8_t read_bytes[2];
  std::uint8_t written_bytes : 4;
  bool written_atomically : 1;
  std::uint8_t initialised_bytes;
};

enum class MemoryKind { device, pinned, registered, managed };

/// A variable is a __device__, __constant__ or __managed__ one. It is left out of every count.
enum class Origin { request, variable };

struct Allocation {
  Address base = 0;
  std::size_t size = 0;
  MemoryKind kind = MemoryKind::device;
  int device = 0;
  Origin origin = Origin::request;
  bool freed = false;

  std::byte* bytes = nullptr;  ///< At `base` itself, unless this is device memory.
  WordState* words = nullptr;

  bool is_pinned() const { return kind == MemoryKind::pinned || kind == MemoryKind::registered; }

  bool contains(Address address, std::size_t count) const {
    return address - base < size && count <= size - (address - base);
  }

  WordState& word_at(Address address) const {
    return words[address / word_size - base / word_size];
  }

  std::string describe() const;
};

// Note [Addresses]
// A device pointer lies in pages that the host cannot touch, and its bytes are kept elsewhere. No
// address is ever given out twice, and a red zone follows each allocation, so every stray access
// can be traced to the allocation that it missed.
class AddressSpace {
 public:
  Allocation& allocate(MemoryKind kind, int device, std::size_t size,
                       Origin origin = Origin::request);
  Allocation& register_host_memory(Address base, std::size_t size, int device);
  void release(Allocation& allocation);

  /// The allocation, live or freed, that holds `address` or has it in a red zone.
  Allocation* find(Address address);

  bool overlaps_allocation(Address base, std::size_t size) const;

  /// Those that the program asked for, so no variables.
  std::vector<Allocation*> live_allocations();

 private:
  Address reserve(std::size_t size);

  std::map<Address, Allocation> allocations_;
  Address next_ = 0;
  Address arena_end_ = 0;
};

AddressSpace& address_space();

/// Turns the host's faults on simulated memory into diagnoses; other faults go on as before.
void trap_host_accesses();

}  // namespace devsel::sim
