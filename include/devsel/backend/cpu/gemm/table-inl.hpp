#pragma once

#include <devsel/backend/cpu/gemm/kernels.hpp>
#include <devsel/backend/cpu/gemm/table.hpp>
#include <devsel/core/instantiate.hpp>

namespace devsel::detail::cpu {

template <FloatingPoint T>
const GemmKernels<T>& gemm_kernels_for(Isa isa) {
  return table_for<GemmKernels<T>>(isa);
}

DEVSEL_INSTANTIATE_FOR_COMPUTE_FLOATS(gemm_kernels_for);

}  // namespace devsel::detail::cpu
