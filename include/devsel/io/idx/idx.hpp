#pragma once

#include <filesystem>

#include <devsel/tensor/tensor.hpp>

// An IDX file is two zero bytes, a type, a rank, 32-bit sizes and then the data, all big-endian.

namespace devsel::io {

/// Loads an IDX file, MNIST's format, onto the CPU. The file may be compressed with gzip. A
/// conversion to T that would change a value is an error, except between float types.
template <Number T>
  requires detail::NotNarrow<T>
Tensor<T> load_idx(const std::filesystem::path& path);

}  // namespace devsel::io

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/io/idx/idx-inl.hpp>
#endif
