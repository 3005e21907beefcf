#pragma once

#include <devsel/runtime/selection/gpu_registry.hpp>
#include <devsel/runtime/selection/selection.hpp>

// Libraries such as libtorch carry a copy of the header under another path.
#ifndef DLPACK_DLPACK_H_
#include <dlpack/dlpack.h>
#endif

#if DLPACK_MAJOR_VERSION != 1
#error "devsel: this needs DLPack's header at version 1.x; conda-forge's package dlpack has it"
#endif

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>

#include <devsel/core/dtype.hpp>
#include <devsel/runtime/backend.hpp>
#include <devsel/runtime/streams/stream.hpp>

// What exporting and importing have in common.

namespace devsel {

/// The cudaStream_t on which the other library works. Null is the legacy default stream, and an
/// empty value means devsel's current stream. For host memory it matters only if the memory is
/// pinned, since only then can a copy still be running.
using ForeignStream = std::optional<CUstream_st*>;

namespace detail::dlpack {

/// DLPack 1's versioned struct, or the older struct that has no version and no flags.
template <class T>
concept Managed = std::same_as<T, DLManagedTensorVersioned> || std::same_as<T, DLManagedTensor>;

inline DLDataType describe(DType dtype) {
  // In DType's order.
  constexpr DLDataTypeCode codes[] = {kDLFloat, kDLFloat, kDLInt,    kDLInt, kDLUInt,
                                      kDLBool,  kDLFloat, kDLBfloat, kDLInt};
  return {static_cast<std::uint8_t>(codes[static_cast<std::size_t>(dtype)]),
          static_cast<std::uint8_t>(8 * element_size(dtype)), 1};
}

/// Makes future work in `follower` wait for the work already queued in `leader`.
inline void follow(Backend& backend, NativeStream follower, NativeStream leader) {
  if (follower.handle == leader.handle) return;

  // CUDA keeps a destroyed event for as long as a stream waits on it.
  const NativeEvent event = backend.create_event(leader.device, false);
  const auto destroy = [&](CUevent_st* /*handle*/) {
    best_effort([&] { backend.destroy(event); });
  };
  const std::unique_ptr<CUevent_st, decltype(destroy)> owner{event.handle, destroy};

  backend.record(event, leader);
  backend.wait(follower, event);
}

/// Host memory belongs to no GPU, so its stream is assumed to be on the only GPU in use, or else on
/// the current GPU. The choice matters only for a default stream.
inline Gpu& gpu_for_host_memory() {
  const auto in_use = gpus().in_use();
  return in_use.size() == 1 ? *in_use.front() : gpu_of(DeviceType::cuda);
}

/// The other library's stream on a GPU.
inline NativeStream their_stream(Gpu& gpu, ForeignStream stream) {
  return {gpu.index(), stream.value_or(current_timeline(gpu).native().handle)};
}

}  // namespace detail::dlpack
}  // namespace devsel
