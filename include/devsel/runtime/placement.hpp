#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include <devsel/core/device.hpp>
#include <devsel/core/environment.hpp>
#include <devsel/core/shape.hpp>

namespace devsel {

/// Where one op ran, or where one copy went.
struct Placement : detail::Printable {
  std::string_view op;
  Device device;
  std::optional<Device> source;  ///< Set for a copy between devices.
  Shape shape;                   ///< The shape of the result.
  std::size_t bytes = 0;
  /// For work that a GPU can give to a library: "cuDNN", say, or "the built-in kernel".
  std::string provider{};

  std::string str() const;
};

using PlacementCallback = std::function<void(const Placement&)>;

namespace detail {

DEVSEL_SINGLETON inline std::mutex placement_mutex;

/// Whether this thread is in the callback, and so holds the mutex.
DEVSEL_SINGLETON inline thread_local bool in_placement_callback = false;

/// Reports each op and copy to the user's callback, and to stderr under DEVSEL_LOG=placement.
class PlacementLog {
 public:
  DEVSEL_SINGLETON static PlacementLog& instance() {
    static auto* const log = new PlacementLog;
    return *log;
  }

  /// Whether records are wanted at all, so that callers can skip building them.
  bool is_enabled() const { return prints_ || has_callback_.load(std::memory_order_relaxed); }

  void set_callback(PlacementCallback callback);

  void write(const Placement& placement);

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
void set_placement_callback(PlacementCallback callback);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/runtime/placement-inl.hpp>
#endif
