#pragma once

#include <cstdint>

#include <devsel/core/option_checks.hpp>

namespace devsel::detail {

DEVSEL_INLINE void check_not_negative(const char* op, const char* option, double value) {
  if (value >= 0) return;
  fail<Error>("{}: {} must be at least 0, but it is {}", op, option, value);
}

DEVSEL_INLINE void check_finite(const char* op, const char* option, double value) {
  if (__builtin_isfinite(value)) return;
  fail<Error>("{}: {} must be finite, but it is {}", op, option, value);
}

DEVSEL_INLINE void check_finite_not_negative(const char* op, const char* option, double value) {
  check_not_negative(op, option, value);
  check_finite(op, option, value);
}

DEVSEL_INLINE void check_fraction(const char* op, const char* option, double value) {
  if (value >= 0 && value <= 1) return;
  fail<Error>("{}: {} must be from 0 to 1, but is {}", op, option, value);
}

DEVSEL_INLINE void check_at_least(const char* op, const char* option, std::int64_t value,
                                  std::int64_t least) {
  if (value >= least) return;
  fail<Error>("{}: {} must be at least {}, but it is {}", op, option, least, value);
}

}  // namespace devsel::detail
