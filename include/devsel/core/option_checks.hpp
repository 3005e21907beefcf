#pragma once

// Checks of the options that have a valid range. NaN fails them all.

#include <cstdint>

#include <devsel/core/error.hpp>
#include <devsel/core/format.hpp>

namespace devsel::detail {

/// Allows infinity, as for a limit that is never reached.
void check_not_negative(const char* op, const char* option, double value);

void check_finite(const char* op, const char* option, double value);
void check_finite_not_negative(const char* op, const char* option, double value);

/// From 0 to 1, as a probability is.
void check_fraction(const char* op, const char* option, double value);

void check_at_least(const char* op, const char* option, std::int64_t value, std::int64_t least);

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/core/option_checks-inl.hpp>
#endif
