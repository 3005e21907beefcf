#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>

#include <devsel/autograd/graph.hpp>
#include <devsel/core/format.hpp>
#include <devsel/nn/module/audit.hpp>
#include <devsel/nn/module/registry.hpp>
#include <devsel/runtime/fork.hpp>

namespace devsel {
namespace detail {

/// A lock that its thread may take again, since members() may call parameters() on a child.
class AuditLock {
 public:
  AuditLock() : is_outermost_{!holds_audit_mutex} {
    if (is_outermost_) fork_safe_mutex<audit_mutex>().lock();
    holds_audit_mutex = true;
  }

  ~AuditLock() {
    holds_audit_mutex = !is_outermost_;
    if (is_outermost_) audit_mutex.unlock();
  }

  AuditLock(const AuditLock&) = delete;
  AuditLock& operator=(const AuditLock&) = delete;

 private:
  bool is_outermost_;
};

/// The steps of an audit, which may see a module's private parts.
struct Auditor {
  using Module = nn::ModuleBase;

  static AuditRecord& record_of(const Module& module) { return module.record_; }

  static void audit(const Module& module) { module.audit(); }

  static bool lies_in(const Module& module, const void* address) {
    const auto [begin, end] = module.extent();
    return !std::less<>{}(address, begin) && std::less<>{}(address, end);
  }

  [[noreturn]] DEVSEL_COLD static void reject(const Module& owner, const Module& part) {
    fail<Error>(
        "{0}: members() does not list its {1}, so training, saving, to() and eval() would miss it; "
        "add m.child(\"name\", part), or m.external(part) if that is meant",
        owner.type_name(), part.type_name());
  }

  /// Lists the members of the whole tree, which marks them as listed.
  static void list_tree(const Module& module) {
    const nn::Members own = module.list();
    bool has_state = module.has_mode() || !own.parameters_.empty() || !own.buffers_.empty();
    for (const auto& [name, child] : own.children_) {
      list_tree(*child);
      has_state = has_state || child->record_.has_state;
    }
    if (!module.record_.is_audited) module.record_.has_state = has_state;
  }

  static void check_tree(const Module& module) {
    if (module.record_.is_audited) return;
    for (const auto& [name, child] : module.list().children_) check_tree(*child);

    auto [next, end] = module.extent();
    while (const void* found = ModuleRegistry::first_in(next, end)) {
      const Module& part = *static_cast<const Module*>(found);
      const void* after_start = static_cast<const std::byte*>(found) + 1;
      next = &part == &module ? after_start
                              : std::max(after_start, part.extent().second, std::less<>{});
      if (&part == &module || part.record_.is_listed || part.record_.is_moved_from) continue;

      list_tree(part);
      if (part.record_.has_state) reject(module, part);
      check_tree(part);
    }
    module.record_.is_audited = true;
  }
};

DEVSEL_NOINLINE DEVSEL_INLINE ModuleCall::ModuleCall(const nn::ModuleBase& module,
                                                     bool lends_modules)
    : module_{module},
      outer_{innermost_call},
      modules_before_{outer_ != nullptr ? outer_->modules_before_ : modules_made.load()},
      lends_modules_{lends_modules || (outer_ != nullptr && outer_->lends_modules_)} {
  Auditor::audit(module);
  if (outer_ == nullptr) {
    on_unlisted_leaf = &note_unlisted_leaf;
  } else if (outer_->leaves_out(module)) {
    if (Auditor::record_of(module).has_state) outer_->require_listed(module);
    left_out_ = this;
  } else if (outer_->left_out_ != nullptr && !outer_->lends_modules_) {
    left_out_ = outer_->left_out_;
  }
  innermost_call = this;
}

DEVSEL_NOINLINE DEVSEL_INLINE ModuleCall::~ModuleCall() {
  innermost_call = outer_;
  if (outer_ == nullptr) on_unlisted_leaf = nullptr;
}

DEVSEL_INLINE void ModuleCall::note_mode_read(const nn::ModuleBase& module) const {
  if (&module != &module_) {
    if (leaves_out(module)) require_listed(module);  // Its forward was called directly.
  } else if (left_out_ != nullptr) {
    left_out_->outer_->require_listed(left_out_->module_);
  }
}

DEVSEL_COLD DEVSEL_INLINE void ModuleCall::note_unlisted_leaf(const Handle& leaf) {
  const ModuleCall& call = *innermost_call;
  const auto* holder = static_cast<const nn::ModuleBase*>(ModuleRegistry::reaching(&leaf));
  if (holder != nullptr && Auditor::lies_in(*holder, &leaf) && call.leaves_out(*holder)) {
    return call.require_listed(*holder);  // Its forward was called directly.
  }
  if (!Auditor::lies_in(call.module_, &leaf)) return;

  call.list_again();
  if (leaf->is_listed) return;
  fail<Error>(
      "{}: members() does not list its tensor of shape {} that requires grad, so training, saving "
      "and to() would miss it; add m.parameter(\"name\", tensor), or m.external(tensor) if that is "
      "meant",
      call.module_.type_name(), leaf->shape());
}

DEVSEL_INLINE bool ModuleCall::leaves_out(const nn::ModuleBase& part) const {
  const AuditRecord& record = Auditor::record_of(part);
  if (record.is_listed || lends_modules_ || record.serial > modules_before_) return false;

  const ModuleCall* call = this;
  while (call != nullptr && &call->module_ != &part) call = call->outer_;
  return call == nullptr;
}

DEVSEL_INLINE void ModuleCall::list_again() const {
  const AuditLock lock;
  for (const ModuleCall* call = this; call != nullptr; call = call->outer_) {
    Auditor::list_tree(call->module_);
  }
}

DEVSEL_INLINE void ModuleCall::require_listed(const nn::ModuleBase& part) const {
  if (!Auditor::record_of(part).is_listed) list_again();
  if (!Auditor::record_of(part).is_listed) Auditor::reject(module_, part);
}

}  // namespace detail

DEVSEL_INLINE void nn::ModuleBase::audit() const {
  if (record_.is_audited) return;

  const detail::AuditLock lock;
  detail::Auditor::list_tree(*this);
  detail::Auditor::check_tree(*this);
}

DEVSEL_INLINE bool nn::ModuleBase::is_training() const {
  if (detail::innermost_call != nullptr) detail::innermost_call->note_mode_read(*this);
  return training_;
}

}  // namespace devsel
