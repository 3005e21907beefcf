#pragma once

#include <cstdint>

#include <devsel/backend/cpu/loops/grid.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/ctc/kernel.hpp>

namespace devsel::detail {
namespace cpu {

template <class T>
DEVSEL_ALWAYS_INLINE void fill_lattice(const CtcLattice<T, double> lattice) {
  for (std::int64_t t = 0; t < lattice.frames; ++t) {
    for (std::int64_t s = 0; s < lattice.count; ++s) lattice.start_cell(t, s);
    if (t == 0) continue;

    for (int s = 0; s < 2 && s < lattice.count; ++s) lattice.finish_cell(t, s, s);
    DEVSEL_VECTOR_LOOP
    for (std::int64_t s = 2; s < lattice.count; ++s) lattice.finish_cell(t, s, 2);
  }
}

}  // namespace cpu

template <class T>
void run_on_cpu(const CtcSweep<T>& sweep) {
  const CtcBatch<T>& in = sweep.in;
  const std::int64_t grain = cpu::grain_for(in.frames * (in.state_count / in.sequences));
  cpu::parallel_for(in.sequences, grain, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t n = begin; n < end; ++n) {
      cpu::vectorized([lattice = sweep.lattice(n)] { cpu::fill_lattice(lattice); });
      sweep.finish(n);
    }
  });
}

}  // namespace devsel::detail
