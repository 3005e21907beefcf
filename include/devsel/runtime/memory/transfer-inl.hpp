#pragma once

#include <cstddef>
#include <cstring>

#include <devsel/runtime/memory/storage.hpp>
#include <devsel/runtime/memory/transfer.hpp>
#include <devsel/runtime/streams/fault_log.hpp>
#include <devsel/runtime/streams/stream.hpp>

namespace devsel::detail {

DEVSEL_INLINE void transfer(Address to, Address from, std::size_t bytes, CopyMode mode) {
  if (bytes == 0) return;
  from.storage.bypass_trace();
  to.storage.bypass_trace();

  const Device target = to.storage.device();
  const Device source = from.storage.device();
  Gpu& gpu = gpu_of(target.is_cuda() ? target : source);
  Timeline& stream = current_timeline(gpu);

  // A copy from pageable memory blocks the caller, so stage it through a pinned buffer.
  if (mode == non_blocking && from.is_pageable()) {
    const auto staging = make_pinned_storage(bytes);
    std::memcpy(staging->data(), from.data(), bytes);
    return transfer(to, {*staging, 0}, bytes, mode);
  }

  if (!from.is_pageable()) from.storage.pending()->order(stream, Access::read);
  if (!to.is_pageable()) to.storage.pending()->order(stream, Access::write);
  gpu.backend().copy({to.data(), target, from.data(), source, bytes}, stream.native());

  const Ticket ticket = stream.advance();
  if (!from.is_pageable()) from.storage.pending()->record_use(stream, ticket, Access::read);
  if (!to.is_pageable()) to.storage.pending()->record_use(stream, ticket, Access::write);

  if (target.is_cuda() && source.is_cuda()) return;
  if (mode == non_blocking && !to.is_pageable()) return stream.mark(ticket);

  stream.wait(ticket);
  if (target.is_cpu()) FaultLog::instance().throw_for(stream);
}

}  // namespace devsel::detail
