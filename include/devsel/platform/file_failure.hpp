#pragma once

#include <stdexcept>

namespace devsel::detail::platform {

/// Holds the cause alone. The caller knows the op and the path, and makes an Error of all three.
struct FileFailure : std::runtime_error {
  using runtime_error::runtime_error;
};

}  // namespace devsel::detail::platform
