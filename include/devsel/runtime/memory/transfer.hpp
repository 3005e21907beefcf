#pragma once

#include <cstddef>
#include <cstdint>

#include <devsel/runtime/memory/storage.hpp>

namespace devsel {

/// Whether a copy between the host and a GPU blocks until it has finished. The result is safe to
/// use at once either way.
enum class CopyMode : std::uint8_t { blocking, non_blocking };

inline constexpr CopyMode non_blocking = CopyMode::non_blocking;

namespace detail {

/// A byte offset into a Storage.
struct Address {
  const Storage& storage;
  std::size_t offset;

  std::byte* data() const { return storage.data() + offset; }
  bool is_pageable() const { return storage.pending() == nullptr; }
};

/// Copies bytes between two devices, on the current stream of the GPU involved (the receiving one,
/// if both are GPUs).
void transfer(Address to, Address from, std::size_t bytes, CopyMode mode);

}  // namespace detail
}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/runtime/memory/transfer-inl.hpp>
#endif
