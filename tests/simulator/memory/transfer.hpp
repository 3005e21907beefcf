#pragma once

#include <cstddef>

#include "machine/scheduler.hpp"
#include "memory/address_space.hpp"

namespace devsel::sim {

/// Rows of bytes. A plain copy or fill has one.
struct Extent {
  std::size_t width;
  std::size_t height = 1;
};

struct Rows {
  Address address;
  std::size_t pitch = 0;

  Address row(std::size_t index) const { return address + index * pitch; }
};

/// A pageable source is staged at once. The caller must wait if the destination is pageable.
void enqueue_copy(Stream& stream, const char* name, Rows destination, Rows source, Extent extent);

void enqueue_fill(Stream& stream, Rows destination, int value, Extent extent);

}  // namespace devsel::sim
