#pragma once

#include <cstdint>

#include <devsel/backend/cuda/kernels/grid.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/ops/ctc/kernel.hpp>

namespace devsel::detail {
namespace gpu {

/// A block takes a sequence, and its threads share the states of each frame.
template <class T>
__global__ void __launch_bounds__(block_size, 1) ctc_sweep_kernel(const CtcSweep<T> sweep) {
  for (const std::int64_t n : block_stride(sweep.in.sequences)) {
    const CtcLattice<T, double> lattice = sweep.lattice(n);
    for (std::int64_t t = 0; t < lattice.frames; ++t) {
      for (const std::int64_t s : StridedRange{threadIdx.x, lattice.count, block_size}) {
        lattice.start_cell(t, s);
        if (t > 0) lattice.finish_cell(t, s, s < 2 ? static_cast<int>(s) : 2);
      }
      __syncthreads();
    }
    if (threadIdx.x == 0) sweep.finish(n);
  }
}

}  // namespace gpu

template <class T>
void run_on_cuda(const CtcSweep<T>& sweep, const CudaTarget& target) {
  gpu::launch_blocks(gpu::ctc_sweep_kernel<T>, sweep.in.sequences, target, sweep);
}

template void compile_cuda_kernels<CtcKernels>();

}  // namespace devsel::detail
