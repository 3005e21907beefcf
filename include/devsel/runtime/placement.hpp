#pragma once

#include <atomic>
#include <cstddef>
#include <cstdio>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <devsel/core/device.hpp>
#include <devsel/core/environment.hpp>
#include <devsel/core/printable.hpp>
#include <devsel/core/shape.hpp>
#include <devsel/runtime/fork.hpp>

namespace devsel {

/// Where one op ran, or where one copy went.
struct Placement : detail::Printable {
  std::string_view op;
  Device device;
  std::optional<Device> source;  ///< Set for a copy between devices.
  Shape shape;                   ///< Of the result.
  std::size_t bytes = 0;

  std::string str() const {
    const std::string where = source ? " " + source->str() + " -> " : " on ";
    return std::string{op} + where + device.str() + ": " + shape.str() + ", " +
           std::to_string(bytes) + " bytes";
  }
};

using PlacementCallback = std::function<void(const Placement&)>;

namespace detail {

DEVSEL_EXPORT inline constinit std::mutex placement_mutex;

/// Whether this thread is in the callback, and so holds the mutex.
DEVSEL_EXPORT inline thread_local bool in_placement_callback = false;

class PlacementLog {
 public:
  DEVSEL_EXPORT static PlacementLog& instance() {
    static auto* const log = new PlacementLog;
    return *log;
  }

  bool is_enabled() const { return prints_ || has_callback_.load(std::memory_order_relaxed); }

  void set_callback(PlacementCallback callback) {
    auto shared = callback ? std::make_shared<PlacementCallback>(std::move(callback)) : nullptr;
    std::unique_lock lock{unlocked_by_fork<placement_mutex>(), std::defer_lock};
    if (!in_placement_callback) lock.lock();
    has_callback_ = shared != nullptr;
    callback_.swap(shared);
  }

  void write(const Placement& placement) {
    if (prints_) std::fprintf(stderr, "devsel: %s\n", placement.str().c_str());
    if (in_placement_callback) return;  // It may use tensors without hearing of it.

    const std::lock_guard lock{unlocked_by_fork<placement_mutex>()};
    const InCallback scope;
    if (const auto kept = callback_) (*kept)(placement);  // It may replace itself.
  }

 private:
  struct InCallback {
    InCallback() { in_placement_callback = true; }
    ~InCallback() { in_placement_callback = false; }
  };

  bool prints_ = environment("DEVSEL_LOG") == "placement";
  std::atomic<bool> has_callback_ = false;
  std::shared_ptr<PlacementCallback> callback_;
};

}  // namespace detail

/// Calls `callback` for every op and copy, one call at a time, on the thread that does the work.
/// An empty callback stops it. DEVSEL_LOG=placement prints the same records.
inline void set_placement_callback(PlacementCallback callback) {
  detail::PlacementLog::instance().set_callback(std::move(callback));
}

}  // namespace devsel
