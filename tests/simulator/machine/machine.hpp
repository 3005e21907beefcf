#pragma once

#include <bitset>
#include <cstddef>
#include <optional>
#include <vector>

#include "control.hpp"

namespace devsel::sim {

// Note [One lock]
// Every entry point holds the machine's lock, and queued work runs inside the call that waits for
// it. Nothing else in the simulator needs to think about threads.
class MachineLock {
 public:
  MachineLock();
  MachineLock(const MachineLock&) = delete;
  MachineLock& operator=(const MachineLock&) = delete;
  ~MachineLock();
};

inline constexpr int max_devices = 16;

struct Device {
  bool has_context = false;
  int sticky_error = 0;
  std::size_t used_bytes = 0;
  std::bitset<max_devices> peers;  ///< The devices whose memory this one's kernels may touch.
};

struct Machine {
  Settings settings;
  Counters counters;
  Device devices[max_devices];  ///< By CUDA ordinal.

  /// The board behind each ordinal. Read when first needed, so a program can still call setenv.
  std::optional<std::vector<int>> visible_boards;
};

/// Like all the simulator's singletons it is never destroyed, since calls arrive during exit.
Machine& machine();

inline Device& device_at(int ordinal) { return machine().devices[ordinal]; }

Settings settings_from_environment();

/// The boards that CUDA_VISIBLE_DEVICES selects, in its order.
const std::vector<int>& visible_boards();

}  // namespace devsel::sim
