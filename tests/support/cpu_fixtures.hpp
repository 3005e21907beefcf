#pragma once

#include <vector>

#include <devsel/backend/cpu/simd/isa.hpp>

#include "support/process.hpp"

namespace devsel::test::cpu_fixtures {

/// Every instruction set that this CPU can run, or in wide_tests, those that some cannot.
inline std::vector<detail::cpu::Isa> supported_isas() {
#ifdef DEVSEL_EMULATE_ISAS
  return {detail::cpu::Isa::avx2, detail::cpu::Isa::avx512};
#else
  std::vector<detail::cpu::Isa> isas;
  for (const detail::cpu::Isa isa : detail::cpu::all_isas) {
    if (isa <= detail::cpu::best_isa()) isas.push_back(isa);
  }
  return isas;
#endif
}

}  // namespace devsel::test::cpu_fixtures
