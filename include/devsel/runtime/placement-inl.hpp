#pragma once

#include <cstdio>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include <devsel/core/device.hpp>
#include <devsel/core/environment.hpp>
#include <devsel/core/printable.hpp>
#include <devsel/core/shape.hpp>
#include <devsel/runtime/fork.hpp>
#include <devsel/runtime/placement.hpp>

namespace devsel {

DEVSEL_INLINE std::string Placement::str() const {
  const std::string where = source ? " " + source->str() + " -> " : " on ";
  return std::string{op} + where + device.str() + ": " + shape.str() + ", " +
         std::to_string(bytes) + " bytes" + (provider.empty() ? "" : ", by " + provider);
}

namespace detail {

DEVSEL_INLINE void PlacementLog::set_callback(PlacementCallback callback) {
  auto shared = callback ? std::make_shared<PlacementCallback>(std::move(callback)) : nullptr;
  std::unique_lock lock{fork_safe_mutex<placement_mutex>(), std::defer_lock};
  if (!in_placement_callback) lock.lock();
  has_callback_ = shared != nullptr;
  callback_.swap(shared);
}

DEVSEL_INLINE void PlacementLog::write(const Placement& placement) {
  if (prints_) std::fprintf(stderr, "devsel: %s\n", placement.str().c_str());
  if (in_placement_callback) return;  // Ops that the callback runs are not reported to it.

  const std::lock_guard lock{fork_safe_mutex<placement_mutex>()};
  const InCallback scope;
  if (const auto kept = callback_) (*kept)(placement);  // The callback may replace itself.
}

}  // namespace detail

DEVSEL_INLINE void set_placement_callback(PlacementCallback callback) {
  detail::PlacementLog::instance().set_callback(std::move(callback));
}

}  // namespace devsel
