// The runtime's copies and memsets. Each blocks the host only where "API synchronization behavior"
// in the runtime's manual says that it does.

#include "cudart/call.hpp"
#include "cudart/handles.hpp"
#include "cudart/registry.hpp"
#include "machine/diagnosis.hpp"
#include "memory/transfer.hpp"

using namespace devsel::sim;

namespace {

enum class Mode { synchronous, asynchronous };

/// One end of a copy.
class Side {
 public:
  Side(const void* pointer, std::size_t pitch = 0) : rows_{address_of(pointer), pitch} {}

  Rows rows() const { return rows_; }
  bool is_pageable() const { return allocation() == nullptr; }
  bool is_host() const { return is_pageable() || allocation()->is_pinned(); }
  bool is_device() const { return !is_pageable() && allocation()->kind == MemoryKind::device; }
  int device() const { return allocation()->device; }

  /// The runtime returns an error for some bad ranges, but none is anything other than a bug.
  void check(Extent extent) const {
    require(rows_.address != 0);
    require(extent.height == 1 || rows_.pitch >= extent.width, cudaErrorInvalidPitchValue);
    if (is_pageable()) return;

    const Allocation& owner = *allocation();
    const std::size_t span = (extent.height - 1) * rows_.pitch + extent.width;
    if (owner.freed || !owner.contains(rows_.address, span)) {
      diagnose(owner.freed ? "use after free" : "out of bounds", ": a copy or memset of ", span,
               " bytes at offset ", rows_.address - owner.base, " of ", owner.describe());
    }
  }

 private:
  const Allocation* allocation() const { return address_space().find(rows_.address); }

  Rows rows_;
};

/// Pinned and managed memory can stand on either side.
void require_direction(const Side& to, const Side& from, cudaMemcpyKind kind) {
  require(kind >= cudaMemcpyHostToHost && kind <= cudaMemcpyDefault,
          cudaErrorInvalidMemcpyDirection);
  if (kind == cudaMemcpyDefault) return;

  const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  require(to_device ? !to.is_pageable() : !to.is_device());
  require(from_device ? !from.is_pageable() : !from.is_device());
}

/// Counts the copy, and gives its name for diagnoses.
const char* classify(const Side& to, const Side& from, const Stream& stream) {
  Counters& counters = machine().counters;
  if (to.is_host() && from.is_host()) return "a host-to-host copy";
  if (to.is_pageable() || from.is_pageable()) ++counters.pageable_copies;

  if (from.is_host()) {
    ++counters.uploads;
    counters.upload_streams.insert(stream.id);
    return "an upload";
  }
  if (to.is_host()) {
    ++counters.downloads;
    return "a download";
  }

  const bool between_devices = to.device() != from.device();
  ++(between_devices ? counters.peer_copies : counters.device_copies);
  return between_devices ? "a peer copy" : "a device-to-device copy";
}

void copy(Side to, Side from, Extent extent, cudaMemcpyKind kind, cudaStream_t handle, Mode mode) {
  Stream& stream = resolve(handle);
  if (extent.width == 0 || extent.height == 0) return;
  to.check(extent);
  from.check(extent);
  require_direction(to, from, kind);

  // A synchronous upload from pageable memory waits for the stream, but then only for its staging.
  const bool staged = from.is_pageable() && to.is_device();
  if (mode == Mode::synchronous && staged) wait_for(stream);
  enqueue_copy(stream, classify(to, from, stream), to.rows(), from.rows(), extent);
  machine().counters.copied_bytes += static_cast<std::int64_t>(extent.width * extent.height);

  const bool host_needs_it = to.is_pageable() || (to.is_host() && from.is_host());
  const bool stays_on_devices = to.is_device() && from.is_device();
  if (host_needs_it || (mode == Mode::synchronous && !staged && !stays_on_devices)) {
    wait_for(stream);
  }
}

void require_on(Side side, int device, std::size_t size) {
  require(size == 0 || (side.is_device() && side.device() == device));
}

void fill(Side to, int value, Extent extent, cudaStream_t handle, Mode mode) {
  Stream& stream = resolve(handle);
  if (extent.width == 0 || extent.height == 0) return;
  to.check(extent);
  require(!to.is_pageable());

  ++machine().counters.memsets;
  enqueue_fill(stream, to.rows(), value, extent);
  if (mode == Mode::synchronous && !to.is_device()) wait_for(stream);
}

Side part_of_symbol(const void* symbol, std::size_t offset, std::size_t size) {
  const Allocation& variable = registry().variable(symbol, use_device());
  require(offset <= variable.size && size <= variable.size - offset);
  return pointer_to(variable.base + offset);
}

}  // namespace

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  return api_call(__func__, [&] { copy(to, from, {size}, kind, nullptr, Mode::synchronous); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return api_call(__func__, stream,
                  [&] { copy(to, from, {size}, kind, stream, Mode::asynchronous); });
}

cudaError_t cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                         std::size_t width, std::size_t height, cudaMemcpyKind kind) {
  return api_call(__func__, [&] {
    copy({to, to_pitch}, {from, from_pitch}, {width, height}, kind, nullptr, Mode::synchronous);
  });
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t width, std::size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  return api_call(__func__, stream, [&] {
    copy({to, to_pitch}, {from, from_pitch}, {width, height}, kind, stream, Mode::asynchronous);
  });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                std::size_t size, cudaStream_t stream) {
  return api_call(__func__, stream, [&] {
    require_on(to, use_device(to_device), size);
    require_on(from, use_device(from_device), size);
    copy(to, from, {size}, cudaMemcpyDeviceToDevice, stream, Mode::asynchronous);
  });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, std::size_t size,
                               std::size_t offset, cudaMemcpyKind kind) {
  return api_call(__func__, [&] {
    copy(part_of_symbol(symbol, offset, size), from, {size}, kind, nullptr, Mode::synchronous);
  });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t size,
                                    std::size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return api_call(__func__, stream, [&] {
    copy(part_of_symbol(symbol, offset, size), from, {size}, kind, stream, Mode::asynchronous);
  });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, std::size_t size, std::size_t offset,
                                 cudaMemcpyKind kind) {
  return api_call(__func__, [&] {
    copy(to, part_of_symbol(symbol, offset, size), {size}, kind, nullptr, Mode::synchronous);
  });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t size,
                                      std::size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return api_call(__func__, stream, [&] {
    copy(to, part_of_symbol(symbol, offset, size), {size}, kind, stream, Mode::asynchronous);
  });
}

cudaError_t cudaMemset(void* to, int value, std::size_t size) {
  return api_call(__func__, [&] { fill(to, value, {size}, nullptr, Mode::synchronous); });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t size, cudaStream_t stream) {
  return api_call(__func__, stream, [&] { fill(to, value, {size}, stream, Mode::asynchronous); });
}

cudaError_t cudaMemset2D(void* to, std::size_t pitch, int value, std::size_t width,
                         std::size_t height) {
  return api_call(__func__,
                  [&] { fill({to, pitch}, value, {width, height}, nullptr, Mode::synchronous); });
}

cudaError_t cudaMemset2DAsync(void* to, std::size_t pitch, int value, std::size_t width,
                              std::size_t height, cudaStream_t stream) {
  return api_call(__func__, stream,
                  [&] { fill({to, pitch}, value, {width, height}, stream, Mode::asynchronous); });
}
