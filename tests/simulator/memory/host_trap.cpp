// Explains the segmentation fault of a host that touches device memory, or freed pinned memory.

#include <csignal>

#include "machine/diagnosis.hpp"
#include "memory/address_space.hpp"

namespace devsel::sim {
namespace {

struct sigaction previous_action;

// Allocating here is safe enough: the fault came from the program's own load or store.
void on_fault(int signal, siginfo_t* info, void* /*context*/) {
  const Address address = address_of(info->si_addr);
  const Allocation* allocation = address_space().find(address);
  if (allocation == nullptr) {
    // A real fault recurs on return, and then meets the old handler. A sent signal does not.
    sigaction(signal, &previous_action, nullptr);
    if (info->si_code <= 0) std::raise(signal);
    return;
  }

  const char* fault = allocation->freed ? "host use after free" : "host access out of bounds";
  if (allocation->kind == MemoryKind::device) fault = "host dereference of a device pointer";
  stop({text(fault, ": ", Hex{address}, " belongs to ", allocation->describe())});
}

}  // namespace

void trap_host_accesses() {
  struct sigaction current = {};
  sigaction(SIGSEGV, nullptr, &current);
  if (current.sa_sigaction == on_fault) return;

  struct sigaction action = {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &previous_action);
}

}  // namespace devsel::sim
