#pragma once

#include <optional>
#include <string_view>

namespace devsel::sim {

struct PtxImage {
  int architecture;
  std::string_view source;
};

/// The newest PTX in a fatbin that a device can run, or nothing if all of it is too new.
/// A fatbin with no PTX, or with compressed PTX, is diagnosed.
std::optional<PtxImage> select_ptx(const void* fatbin_wrapper, int compute_capability);

}  // namespace devsel::sim
