#pragma once

#include <string>

#include <devsel/bench/report.hpp>

namespace devsel::bench {

/// The hardware, and then a table for each series.
std::string to_table(const Report& report);

}  // namespace devsel::bench

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/bench/output/table-inl.hpp>
#endif
