#pragma once

// Finds the parts that a module leaves out of members(), which would never be trained, moved or
// saved. A part that lies inside the module is found at the module's first use. One that it holds
// through a container or a pointer is found when forward calls it.

#include <cstdint>
#include <mutex>

#include <devsel/nn/module/module_base.hpp>

namespace devsel::detail {

/// Lets several threads make the first call of one module at once.
DEVSEL_SINGLETON inline std::mutex audit_mutex;
DEVSEL_SINGLETON inline thread_local bool holds_audit_mutex = false;

/// One call of a module on this thread.
class ModuleCall {
 public:
  /// `lends_modules` says that the arguments may refer to modules, which are not this one's parts.
  ModuleCall(const nn::ModuleBase& module, bool lends_modules);
  ~ModuleCall();

  ModuleCall(const ModuleCall&) = delete;
  ModuleCall& operator=(const ModuleCall&) = delete;

  /// Reading its mode during a call shows that a module has one, and so must be listed.
  void note_mode_read(const nn::ModuleBase& module) const;

 private:
  static void note_unlisted_leaf(const Handle& leaf);

  /// Whether a module that this call uses should have been listed, and was not.
  bool leaves_out(const nn::ModuleBase& part) const;

  /// Lists the members of every running module again, since they may have changed.
  void list_again() const;

  /// Throws unless listing again finds the part.
  void require_listed(const nn::ModuleBase& part) const;

  const nn::ModuleBase& module_;
  const ModuleCall* outer_;
  std::uint64_t modules_before_;  ///< Later ones are temporaries of the outermost forward.
  bool lends_modules_;
  const ModuleCall* left_out_ = nullptr;  ///< This call or an outer one, if its module is unlisted.
};

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/nn/module/audit-inl.hpp>
#endif
