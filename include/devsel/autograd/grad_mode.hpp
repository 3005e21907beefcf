#pragma once

#include <utility>

#include <devsel/core/config.hpp>

namespace devsel {
namespace detail {
DEVSEL_SINGLETON inline thread_local bool grad_enabled = true;

/// Turns recording on or off until the scope ends.
class GradMode {
 public:
  explicit GradMode(bool enabled) : outer_{std::exchange(grad_enabled, enabled)} {}
  ~GradMode() { grad_enabled = outer_; }

  GradMode(const GradMode&) = delete;
  GradMode& operator=(const GradMode&) = delete;

 private:
  bool outer_;
};
}  // namespace detail

/// Whether this thread records ops for backward.
inline bool is_grad_enabled() { return detail::grad_enabled; }

/// Stops this thread from recording ops until the scope ends: `with torch.no_grad()`.
class NoGrad : detail::GradMode {
 public:
  [[nodiscard]] NoGrad() : GradMode{false} {}
};

/// Undoes a NoGrad until the scope ends: `with torch.enable_grad()`.
class EnableGrad : detail::GradMode {
 public:
  [[nodiscard]] EnableGrad() : GradMode{true} {}
};

}  // namespace devsel
