#pragma once

#include <devsel/backend/cuda/kernels/grid.cuh>
#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/ops/recurrent/kernel.hpp>

namespace devsel::detail {

template void compile_cuda_kernels<RecurrentKernels>();

}
