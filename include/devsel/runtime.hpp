#pragma once

// The part of devsel that needs no tensors: device selection, streams, memory and monitoring.

#include <devsel/core/header_begin.hpp>

#include <devsel/backend/cpu/threads/threads.hpp>
#include <devsel/core/device.hpp>
#include <devsel/core/error.hpp>
#include <devsel/core/format.hpp>
#include <devsel/runtime/backend.hpp>
#include <devsel/runtime/memory/monitoring.hpp>
#include <devsel/runtime/placement.hpp>
#include <devsel/runtime/precision.hpp>
#include <devsel/runtime/selection/cuda_devices.hpp>
#include <devsel/runtime/selection/device_guard.hpp>
#include <devsel/runtime/selection/launcher.hpp>
#include <devsel/runtime/selection/selection.hpp>
#include <devsel/runtime/stay_loaded.hpp>
#include <devsel/runtime/streams/event.hpp>
#include <devsel/runtime/streams/stream.hpp>

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/backend/cuda/backend.cuh>
#endif

#if DEVSEL_COMPILES_KERNELS_HERE || defined(DEVSEL_WITH_CUDA)
namespace devsel::detail {

template <class Interface>
Interface* make_cuda_backend();

[[maybe_unused]] static const auto backend_in_this_file = backend_factory =
    make_cuda_backend<Backend>;

}  // namespace devsel::detail
#endif

#include <devsel/core/header_end.hpp>
