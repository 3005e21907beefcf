// Usage: devsel_sim_scenario NAME [buggy]

#include <cstdio>
#include <exception>

#include "tests/scenarios/scenario.hpp"

int main(int argc, char** argv) {
  using namespace devsel::sim::test;
  Scenarios scenarios = planted_bugs();
  scenarios.merge(handmade_kernels());
  scenarios.merge(process_scenarios());

  const auto scenario = scenarios.find(argc > 1 ? argv[1] : "");
  if (scenario == scenarios.end()) {
    std::puts("no such scenario");
    return 2;
  }

  try {
    if (scenario->second(argc > 2)) return 0;
    std::puts("wrong answer");
  } catch (const std::exception& error) {
    std::puts(error.what());
  }
  return wrong_answer_status;
}
