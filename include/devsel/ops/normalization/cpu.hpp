#pragma once

// One thread sums a group and writes it while it is still in cache, so the thread count cannot
// change a result.

#include <devsel/ops/normalization/cpu/backward.hpp>
#include <devsel/ops/normalization/cpu/forward.hpp>
