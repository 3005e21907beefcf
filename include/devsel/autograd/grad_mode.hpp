#pragma once

#include <utility>

#include <devsel/core/config.hpp>

namespace devsel {
namespace detail {
DEVSEL_SINGLETON inline thread_local bool grad_enabled = true;
}  // namespace detail

/// Whether this thread records ops for backward.
inline bool is_grad_enabled() { return detail::grad_enabled; }

/// Stops this thread from recording ops until the scope ends: `with torch.no_grad()`.
class NoGrad {
 public:
  [[nodiscard]] NoGrad() : outer_{std::exchange(detail::grad_enabled, false)} {}
  ~NoGrad() { detail::grad_enabled = outer_; }
  NoGrad(const NoGrad&) = delete;
  NoGrad& operator=(const NoGrad&) = delete;

 private:
  bool outer_;
};

}  // namespace devsel
