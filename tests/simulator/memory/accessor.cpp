#include "memory/accessor.hpp"

#include "machine/diagnosis.hpp"
#include "machine/machine.hpp"

namespace devsel::sim {
namespace {

std::string describe_range(Address address, std::size_t size, const Allocation& allocation) {
  return text(size, " bytes at offset ", address - allocation.base, " of ", allocation.describe());
}

bool can_reach(int device, const Allocation& allocation) {
  if (allocation.kind != MemoryKind::device || allocation.device == device) return true;
  return device_at(device).peers[static_cast<std::size_t>(allocation.device)];
}

}  // namespace

Accessor::Accessor(const Operation& operation, Engine engine)
    : id_(operation.id),
      device_(operation.device),
      engine_(engine),
      clock_(operation.clock),
      records_(scheduler().records()) {}

void Accessor::locate(Address address, std::size_t size) {
  const Allocation* found = address_space().find(address);
  if (found == nullptr) {
    diagnose("host or wild pointer: ", Hex{address}, " is neither device nor pinned memory");
  }
  if (found->freed) diagnose("use after free: ", describe_range(address, size, *found));
  if (!found->contains(address, size)) {
    diagnose("out of bounds: ", describe_range(address, size, *found));
  }
  if (engine_ == Engine::kernel && !can_reach(device_, *found)) {
    diagnose("another device's pointer: cuda:", device_, " has no peer access to ",
             found->describe());
  }
  allocation_ = found;
}

void Accessor::report_uninitialised(Address address, std::size_t size) const {
  if (engine_ == Engine::copy || !machine().settings.check_uninitialised) return;
  diagnose("uninitialised read: ", describe_range(address, size, *allocation_));
}

void Accessor::report_race(Access access, Address word, const char* verb, OperationId other) const {
  diagnose("race between streams: nothing orders this ", access == Access::read ? "read" : "write",
           " of ", describe_range(word, word_size, *allocation_), "\n  also ", verb, " by ",
           scheduler().describe(other));
}

}  // namespace devsel::sim
