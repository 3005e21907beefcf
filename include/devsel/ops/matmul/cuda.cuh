#pragma once

#include <devsel/backend/cuda/kernels/gemm.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>

namespace devsel::detail {

template void
compile_cuda_kernels<TypeList<TypedOp<Gemm>, UntypedOp<HalfGemm>, UntypedOp<FusedGemm>>>();

}  // namespace devsel::detail
