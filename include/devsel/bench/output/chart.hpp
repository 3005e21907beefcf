#pragma once

#include <string>

#include <devsel/bench/report.hpp>

namespace devsel::bench {

/// A chart with the hardware at the top, and then a panel for each series, two to a row.
std::string to_svg(const Report& report);

}  // namespace devsel::bench

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/bench/output/chart-inl.hpp>
#endif
