#pragma once

// Scenarios need a process of their own, because the simulator may end it.

#include <map>
#include <string_view>

namespace devsel::sim::test {

/// Says whether it got the right answer. A planted bug is there only if `buggy`.
using Scenario = bool (*)(bool buggy);
using Scenarios = std::map<std::string_view, Scenario>;

inline constexpr int wrong_answer_status = 1;

Scenarios handmade_kernels();
Scenarios planted_bugs();
Scenarios process_scenarios();

}  // namespace devsel::sim::test
