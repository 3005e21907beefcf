#pragma once

// What every module holds for the audit, which is in audit.hpp.

#include <atomic>
#include <cstdint>

#include <devsel/core/config.hpp>

namespace devsel::detail {

struct Auditor;
class ModuleCall;

DEVSEL_SINGLETON inline thread_local const ModuleCall* innermost_call = nullptr;

/// Counts the modules that have been made or moved, to tell which of two events came first.
DEVSEL_SINGLETON inline constinit std::atomic<std::uint64_t> modules_made = 0;

/// What the audit knows of one module. It belongs to the module's address, and does not move.
struct AuditRecord {
  std::uint64_t serial = ++modules_made;
  std::atomic<bool> is_listed = false;  ///< By any module, as a child or as external.
  std::atomic<bool> is_audited = false;
  bool is_moved_from = false;
  bool has_state = false;  ///< Tensors or a mode, its own or a child's. Set by the audit.
};

}  // namespace devsel::detail
