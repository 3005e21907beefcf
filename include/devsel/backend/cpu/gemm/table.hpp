#pragma once

#include <devsel/backend/cpu/gemm/kernels.hpp>
#include <devsel/core/dtype.hpp>

namespace devsel::detail::cpu {

/// The kernels for `isa`, which the CPU must support. All ops that multiply matrices share them.
template <FloatingPoint T>
const GemmKernels<T>& gemm_kernels_for(Isa isa);

}  // namespace devsel::detail::cpu

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/backend/cpu/gemm/table-inl.hpp>
#endif
