#pragma once

#include <vector>

#include <devsel/cpu/isa.hpp>

#include "support/process.hpp"

namespace devsel::test::cpu_fixtures {

/// Every instruction set that this CPU can run.
inline std::vector<detail::cpu::Isa> supported_isas() {
  std::vector<detail::cpu::Isa> isas;
  for (const detail::cpu::Isa isa : detail::cpu::all_isas) {
    if (isa <= detail::cpu::best_isa()) isas.push_back(isa);
  }
  return isas;
}

}  // namespace devsel::test::cpu_fixtures
