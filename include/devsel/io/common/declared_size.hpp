#pragma once

#include <algorithm>
#include <cstddef>

#include <devsel/core/byte_count.hpp>
#include <devsel/core/shape.hpp>
#include <devsel/io/common/input_file.hpp>

namespace devsel::detail::io {

/// The size in bytes of the data for a header's shape, when `Stored` numbers are read as T.
template <class Stored, class T>
std::size_t declared_size(const Shape& shape, const InputFile& file) {
  if (overflows_byte_count(shape, std::max(sizeof(Stored), sizeof(T)))) {
    file.reject("its shape {} overflows a 64-bit size", shape);
  }
  return static_cast<std::size_t>(shape.numel()) * sizeof(Stored);
}

[[noreturn]] inline void reject_as_truncated(const InputFile& file, std::size_t present,
                                             std::size_t declared) {
  file.reject("the file is truncated: it has {} bytes of data, and its header declares {}", present,
              declared);
}

}  // namespace devsel::detail::io
