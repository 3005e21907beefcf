#pragma once

#include <cstddef>

#include <devsel/kernels/walk.hpp>

namespace devsel::detail {

/// Copies elements of any type between two layouts on one device.
struct StridedCopy {
  void* out;
  const void* in;
  std::size_t element_size;
  Walk<2> walk;  ///< Over out, then in.
};

}  // namespace devsel::detail
