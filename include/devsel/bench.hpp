#pragma once

// The door to benchmarks: timing one function on several devices, and reporting the comparison.

#include <devsel/device.hpp>

#include <devsel/bench/chart.hpp>
#include <devsel/bench/json.hpp>
#include <devsel/bench/suite.hpp>
#include <devsel/bench/table.hpp>
