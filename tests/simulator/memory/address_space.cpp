#include "memory/address_space.hpp"

#include <sys/mman.h>

#include <cstring>

#include "machine/diagnosis.hpp"
#include "machine/machine.hpp"

namespace devsel::sim {
namespace {

constexpr std::size_t arena_size = std::size_t{1} << 30;

// On each side, and a multiple of every page size in use.
constexpr std::size_t red_zone = std::size_t{64} << 10;

// Pages cost nothing until they are touched, so a huge allocation that is never used is free.
std::byte* map_pages(void* at, std::size_t size, int protection) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at != nullptr ? MAP_FIXED : 0);
  void* pages = mmap(at, size, protection, flags, -1, 0);
  if (pages == MAP_FAILED) diagnose("the host refused ", size, " bytes of address space");
  return static_cast<std::byte*>(pages);
}

std::size_t history_size(const Allocation& allocation) {
  // Registered memory may begin and end in the middle of a word.
  return (allocation.size / word_size + 2) * sizeof(WordState);
}

void map_history(Allocation& allocation) {
  std::byte* pages = map_pages(nullptr, history_size(allocation), PROT_READ | PROT_WRITE);
  allocation.words = reinterpret_cast<WordState*>(pages);
}

}  // namespace

std::string Allocation::describe() const {
  std::string owner = kind == MemoryKind::managed ? "managed memory" : "pinned memory";
  if (kind == MemoryKind::device) owner = text("cuda:", device);
  return text("the ", size, "-byte allocation at ", Hex{base}, " (", owner, ")");
}

Allocation& AddressSpace::allocate(MemoryKind kind, int device, std::size_t size, Origin origin) {
  // Each time, because test frameworks replace the handler.
  trap_host_accesses();

  const Address base = reserve(size);
  Allocation& allocation = allocations_[base] = {base, size, kind, device, origin};
  map_history(allocation);

  if (kind == MemoryKind::device) {
    allocation.bytes = map_pages(nullptr, round_up(size, word_size), PROT_READ | PROT_WRITE);
    if (origin == Origin::request) device_at(device).used_bytes += size;
  } else {
    allocation.bytes = map_pages(pointer_to(base), size, PROT_READ | PROT_WRITE);
    std::memset(allocation.bytes, 0xFF, size);
  }
  return allocation;
}

Allocation& AddressSpace::register_host_memory(Address base, std::size_t size, int device) {
  Allocation& allocation = allocations_[base] = {base, size, MemoryKind::registered, device};
  allocation.bytes = pointer_to(base);
  map_history(allocation);
  return allocation;
}

void AddressSpace::release(Allocation& allocation) {
  munmap(allocation.words, history_size(allocation));
  allocation.freed = true;

  switch (allocation.kind) {
    case MemoryKind::device:
      munmap(allocation.bytes, round_up(allocation.size, word_size));
      if (allocation.origin == Origin::request) {
        device_at(allocation.device).used_bytes -= allocation.size;
      }
      break;
    case MemoryKind::pinned:
    case MemoryKind::managed: map_pages(allocation.bytes, allocation.size, PROT_NONE); break;
    case MemoryKind::registered: allocations_.erase(Address{allocation.base}); break;
  }
}

Allocation* AddressSpace::find(Address address) {
  const auto reaches = [address](const Allocation& allocation) {
    const std::size_t margin = allocation.kind == MemoryKind::registered ? 0 : red_zone;
    return address + margin - allocation.base < allocation.size + 2 * margin;
  };

  const auto above = allocations_.upper_bound(address);
  if (above != allocations_.begin() && reaches(std::prev(above)->second)) {
    return &std::prev(above)->second;
  }
  return above != allocations_.end() && reaches(above->second) ? &above->second : nullptr;
}

bool AddressSpace::overlaps_allocation(Address base, std::size_t size) const {
  const auto beyond = allocations_.lower_bound(base + size);
  if (beyond == allocations_.begin()) return false;

  const Allocation& last = std::prev(beyond)->second;
  return last.base + last.size > base;
}

std::vector<Allocation*> AddressSpace::live_allocations() {
  std::vector<Allocation*> live;
  for (auto& [base, allocation] : allocations_) {
    if (!allocation.freed && allocation.origin == Origin::request) live.push_back(&allocation);
  }
  return live;
}

Address AddressSpace::reserve(std::size_t size) {
  const std::size_t span = round_up(size, red_zone) + 2 * red_zone;
  if (span > arena_end_ - next_) {
    const std::size_t length = round_up(span, arena_size);
    next_ = address_of(map_pages(nullptr, length, PROT_NONE));
    arena_end_ = next_ + length;
  }

  const Address base = next_ + red_zone;
  next_ += span;
  return base;
}

AddressSpace& address_space() {
  static auto* const instance = new AddressSpace;
  return *instance;
}

}  // namespace devsel::sim
