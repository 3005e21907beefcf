#pragma once

#include <cstdint>
#include <string_view>

#include <devsel/io/common/input_file.hpp>
#include <devsel/io/zip/reader.hpp>
#include <devsel/tensor/tensor.hpp>

// PyTorch's files hold flat storages, and describe each tensor as a view of one.

namespace devsel::detail::io {

/// An entry's bytes as a tensor of one dimension. On the CPU they are read straight into its
/// memory, and on "meta" they are not read at all. Any byte of a bool other than 0 becomes 1.
AnyTensor read_storage(const ZipReader& archive, const ZipEntry& entry, DType dtype, Device device);

/// A tensor that shares the memory of `storage`, and has no autograd history. The layout is checked
/// against the storage, and `name` is for the error message.
AnyTensor stored_view(const InputFile& file, std::string_view name, const AnyTensor& storage,
                      const Shape& sizes, const Shape& strides, std::int64_t offset);

}  // namespace devsel::detail::io

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/io/torch/storage-inl.hpp>
#endif
