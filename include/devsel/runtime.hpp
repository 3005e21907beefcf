#pragma once

// The light door: device selection, streams, memory and monitoring, with no tensors.

#include <devsel/core/device.hpp>
#include <devsel/core/error.hpp>
#include <devsel/core/format.hpp>
#include <devsel/cpu/threads.hpp>
#include <devsel/runtime/cuda_devices.hpp>
#include <devsel/runtime/device_guard.hpp>
#include <devsel/runtime/event.hpp>
#include <devsel/runtime/launcher.hpp>
#include <devsel/runtime/monitoring.hpp>
#include <devsel/runtime/placement.hpp>
#include <devsel/runtime/precision.hpp>
#include <devsel/runtime/selection.hpp>
#include <devsel/runtime/stream.hpp>

// The CMake target defines DEVSEL_WITH_CUDA and links the backend. Plain nvcc compiles it here.
#if defined(__CUDACC__) && !defined(DEVSEL_WITH_CUDA)
#include <devsel/cuda/backend.cuh>
#include <devsel/cuda/install.cuh>
#include <devsel/cuda/scan.cuh>
#include <devsel/cuda/sort.cuh>
#endif

#if defined(__CUDACC__) || defined(DEVSEL_WITH_CUDA)
namespace devsel::detail {

template <class Interface>
Interface* make_cuda_backend();

[[maybe_unused]] static const auto backend_in_this_file = backend_factory =
    make_cuda_backend<Backend>;

}  // namespace devsel::detail
#endif
