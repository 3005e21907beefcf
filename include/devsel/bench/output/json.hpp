#pragma once

#include <string>

#include <devsel/bench/report.hpp>

namespace devsel::bench {

std::string to_json(const Hardware& hardware);

/// Times are in seconds. Whatever was not measured is null.
std::string to_json(const Report& report);

}  // namespace devsel::bench

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/bench/output/json-inl.hpp>
#endif
