#pragma once

#include <cstddef>

#include <devsel/backend/common/walk.hpp>

namespace devsel::detail {

/// Copies elements of any type between two layouts on one device.
struct StridedCopy {
  void* out;
  const void* in;
  std::size_t element_size;
  Walk<2> walk;  ///< Operand 0 is `out`, and operand 1 is `in`.
};

}  // namespace devsel::detail
