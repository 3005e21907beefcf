#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <devsel/core/byte_count.hpp>
#include <devsel/core/layout.hpp>
#include <devsel/io/common/elements.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/torch/storage.hpp>

namespace devsel::detail::io {

/// Whether a layout with no negative number and at least one element lies within `count` elements.
inline bool lies_within(const Layout& layout, std::int64_t count) {
  std::int64_t last = layout.offset;
  for (int d = 0; d < layout.dim(); ++d) {
    std::int64_t reach = 0;
    if (__builtin_mul_overflow(layout.shape[d] - 1, layout.strides[d], &reach) ||
        __builtin_add_overflow(last, reach, &last)) {
      return false;
    }
  }
  return last < count;
}

DEVSEL_INLINE AnyTensor read_storage(const ZipReader& archive, const ZipEntry& entry, DType dtype,
                                     Device device) {
  if (entry.size % element_size(dtype) != 0) {
    archive.file().reject("{} has {} bytes, which is not a whole number of {} elements",
                          excerpt(entry.name), entry.size, dtype);
  }
  return read_elements(archive.file(), {entry.size / element_size(dtype)}, {dtype}, resolve(device),
                       [&](std::span<std::byte> out) { archive.read(entry, out); });
}

DEVSEL_INLINE AnyTensor stored_view(const InputFile& file, std::string_view name,
                                    const AnyTensor& storage, const Shape& sizes,
                                    const Shape& strides, std::int64_t offset) {
  const auto reject = [&](std::string_view fault) {
    file.reject("{} has shape {}, strides {} and offset {}, which {}", excerpt(name), sizes,
                strides, offset, fault);
  };

  bool is_valid = sizes.dim() == strides.dim() && offset >= 0;
  for (int d = 0; is_valid && d < sizes.dim(); ++d) is_valid = sizes[d] >= 0 && strides[d] >= 0;
  if (!is_valid) reject("no tensor can have");
  if (overflows_byte_count(sizes, element_size(storage.dtype()))) reject("overflow a 64-bit size");

  // An empty tensor's strides and offset say nothing, so no check would bound them.
  const TensorState& memory = *handle_of(storage);
  if (sizes.numel() == 0) return AnyTensor{alias(memory, Layout::contiguous(sizes))};

  Layout layout{sizes, strides, offset};
  if (!lies_within(layout, storage.numel())) {
    reject(fmt::format("reach beyond the {} elements of its storage", storage.numel()));
  }
  // Nor does any bound the stride of a dimension of size 1.
  for (std::int64_t& stride : layout.strides) stride = std::min(stride, storage.numel());
  return AnyTensor{alias(memory, layout)};
}

}  // namespace devsel::detail::io
