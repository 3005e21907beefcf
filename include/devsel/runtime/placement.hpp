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

class PlacementLog {
 public:
  DEVSEL_EXPORT static PlacementLog& instance() {
    static auto* const log = new PlacementLog;
    return *log;
  }

  bool is_enabled() const { return prints_ || has_callback_.load(std::memory_order_relaxed); }

  void set_callback(PlacementCallback callback) {
    const std::lock_guard lock{mutex_};
    has_callback_ = callback != nullptr;
    callback_.swap(callback);
  }

  void write(const Placement& placement) {
    if (prints_) std::fprintf(stderr, "devsel: %s\n", placement.str().c_str());

    // Recursive, and flagged, so that a callback may use tensors without hearing of it.
    const std::lock_guard lock{mutex_};
    if (!callback_ || in_callback_) return;
    in_callback_ = true;
    const auto leave = [](bool* flag) { *flag = false; };
    const std::unique_ptr<bool, decltype(leave)> scope{&in_callback_, leave};
    callback_(placement);
  }

 private:
  bool prints_ = environment("DEVSEL_LOG") == "placement";
  std::atomic<bool> has_callback_ = false;

  std::recursive_mutex mutex_;
  PlacementCallback callback_;
  bool in_callback_ = false;
};

}  // namespace detail

/// Calls `callback` for every op and copy, one call at a time, on the thread that does the work.
/// An empty callback stops it. DEVSEL_LOG=placement prints the same records.
inline void set_placement_callback(PlacementCallback callback) {
  detail::PlacementLog::instance().set_callback(std::move(callback));
}

}  // namespace devsel
