#pragma once

// CMake reads the version from here, its only definition. Macros are used so that #if can test it.
// NOLINTBEGIN(modernize-macro-to-enum)
#define DEVSEL_VERSION_MAJOR 0
#define DEVSEL_VERSION_MINOR 2
#define DEVSEL_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)

/// Grows with each release: 1.2.3 is 10203.
#define DEVSEL_VERSION \
  (DEVSEL_VERSION_MAJOR * 10000 + DEVSEL_VERSION_MINOR * 100 + DEVSEL_VERSION_PATCH)
