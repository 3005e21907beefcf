#pragma once

#include <cstdint>

namespace devsel::io {

/// What to do with int16 and uint16, which fit in int32, and uint32, which fits in int64.
enum class NarrowIntegers : std::uint8_t { refuse, widen };

inline constexpr NarrowIntegers widen_integers = NarrowIntegers::widen;

}  // namespace devsel::io
