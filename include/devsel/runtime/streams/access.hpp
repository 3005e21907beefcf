#pragma once

#include <cstdint>

namespace devsel::detail {

/// What a kernel, a copy or the host is about to do with a piece of memory.
enum class Access : std::uint8_t { read, write };

}  // namespace devsel::detail
