#pragma once

// Benchmarks: timing one function on several devices, and reporting the comparison.

#include <devsel/device.hpp>

#include <devsel/core/header_begin.hpp>

#include <devsel/bench/output/chart.hpp>
#include <devsel/bench/output/json.hpp>
#include <devsel/bench/output/table.hpp>
#include <devsel/bench/suite.hpp>

#include <devsel/core/header_end.hpp>
