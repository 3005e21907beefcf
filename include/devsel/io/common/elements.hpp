#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

#include <devsel/core/byte_size.hpp>
#include <devsel/core/dtype.hpp>
#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/narrow_integers.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/tensor/tensor.hpp>

// Reads stored elements straight into a tensor's memory.

namespace devsel::detail::io {

using devsel::io::NarrowIntegers;

/// How a file stores an element, and the dtype that it is read as.
struct ElementFormat {
  DType dtype;
  std::size_t size;
  bool is_signed;  ///< Matters only if it is narrow.

  // Not default member initialisers: nvcc cannot evaluate one that reads another member.
  constexpr ElementFormat(DType own) : ElementFormat{own, element_size(own)} {}
  constexpr ElementFormat(DType wide, std::size_t stored_size, bool has_sign = false)
      : dtype{wide}, size{stored_size}, is_signed{has_sign} {}

  constexpr bool is_narrow() const { return size < element_size(dtype); }
};

[[noreturn]] inline void reject_narrow_integers(const InputFile& file, std::string_view name,
                                                std::string_view stored, DType wide) {
  file.reject("{} has dtype \"{}\", which devsel lacks; pass io::widen_integers to load it as {}",
              excerpt(name), stored, wide);
}

/// Allocates host memory for a tensor that is being loaded to `target`. Only large CPU tensors use
/// the host cache: it rounds up to huge pages, which wastes memory on small tensors, and it would
/// keep the memory of a tensor that is then moved to a GPU.
inline Handle allocate_host_tensor(const InputFile& file, const Shape& shape, DType dtype,
                                   Device target) {
  constexpr std::size_t large = 32 * mib;
  const std::size_t bytes = static_cast<std::size_t>(shape.numel()) * element_size(dtype);

  if (target.is_cpu() && bytes >= large) return allocate(file.op(), shape, dtype, target);
  return std::make_shared<TensorState>(make_heap_storage(bytes), shape, dtype);
}

/// Starts from the last element, so that none is overwritten before it is read.
template <class Stored, class T>
void widen_in_place(std::byte* data, std::size_t count) {
  while (count-- > 0) {
    Stored stored{};
    std::memcpy(&stored, data + (count * sizeof(Stored)), sizeof(Stored));
    const T wide = stored;
    std::memcpy(data + (count * sizeof(T)), &wide, sizeof(T));
  }
}

/// Turns `count` stored elements into those of `format.dtype`, for which `data` has room.
inline void convert_in_place(std::byte* data, std::size_t count, ElementFormat format) {
  if (format.dtype == DType::boolean) {
    // Any byte other than 0 and 1 in a C++ bool is undefined behaviour.
    for (std::byte& byte : std::span{data, count}) byte = std::byte{byte != std::byte{0}};
  }
  if (!format.is_narrow()) return;

  if (format.size == 4) return widen_in_place<std::uint32_t, std::int64_t>(data, count);
  if (format.is_signed) return widen_in_place<std::int16_t, std::int32_t>(data, count);
  widen_in_place<std::uint16_t, std::int32_t>(data, count);
}

/// A contiguous tensor on `target`, whose little-endian elements `fill(bytes)` reads. The caller
/// must have checked `shape` against the file. On "meta", nothing is allocated or read.
template <class Fill>
AnyTensor read_elements(const InputFile& file, const Shape& shape, ElementFormat format,
                        Device target, Fill fill) {
  if (target.is_meta()) return AnyTensor{allocate(file.op(), shape, format.dtype, target)};

  const Handle tensor = allocate_host_tensor(file, shape, format.dtype, target);
  const auto count = static_cast<std::size_t>(shape.numel());
  fill(std::span{tensor->data(), count * format.size});
  convert_in_place(tensor->data(), count, format);
  return AnyTensor{tensor}.to(target);
}

}  // namespace devsel::detail::io
