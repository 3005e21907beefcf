#pragma once

#include <string>
#include <system_error>

#include <devsel/platform/windows/api.hpp>

namespace devsel::detail::platform {

/// In errno's words where it has some, since the system's own are in the user's code page.
inline std::string describe(win32::Dword error) {
  if (error == win32::error_sharing_violation) return "another program has it open";
  return std::system_category().default_error_condition(static_cast<int>(error)).message();
}

}  // namespace devsel::detail::platform
