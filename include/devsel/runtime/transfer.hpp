#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <devsel/runtime/storage.hpp>

namespace devsel {

/// Whether a copy between the host and a GPU waits for its end. The result is safe to use at once
/// either way.
enum class CopyMode : std::uint8_t { blocking, non_blocking };

inline constexpr CopyMode non_blocking = CopyMode::non_blocking;

namespace detail {

/// A place in a storage.
struct Address {
  const Storage& storage;
  std::size_t offset;

  std::byte* data() const { return storage.data() + offset; }
  bool is_pageable() const { return storage.pending() == nullptr; }
};

/// Copies bytes between two devices, on the current stream of the GPU involved (the receiving one,
/// if both are GPUs).
inline void transfer(Address to, Address from, std::size_t bytes, CopyMode mode) {
  if (bytes == 0) return;

  const Device target = to.storage.device();
  const Device source = from.storage.device();
  Gpu& gpu = gpu_of(target.is_cuda() ? target : source);
  Timeline& stream = current_timeline(gpu);

  // CUDA copies pageable memory in the caller's time, so go through a pinned buffer.
  if (mode == non_blocking && from.is_pageable()) {
    const auto staging = make_pinned_storage(bytes);
    std::memcpy(staging->data(), from.data(), bytes);
    return transfer(to, {*staging, 0}, bytes, mode);
  }

  if (!from.is_pageable()) from.storage.pending()->order(stream, Access::read);
  if (!to.is_pageable()) to.storage.pending()->order(stream, Access::write);
  gpu.backend().copy({to.data(), target, from.data(), source, bytes}, stream.native());

  const Ticket ticket = stream.advance();
  if (!from.is_pageable()) from.storage.pending()->note(stream, ticket, Access::read);
  if (!to.is_pageable()) to.storage.pending()->note(stream, ticket, Access::write);

  if (target.is_cuda() && source.is_cuda()) return;
  if (mode == non_blocking && !to.is_pageable()) return stream.mark(ticket);

  stream.wait(ticket);
  if (target.is_cpu()) FaultLog::instance().throw_for(stream);
}

}  // namespace detail
}  // namespace devsel
