#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <devsel/core/dtype.hpp>
#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/stored_number.hpp>

namespace devsel::detail::io::safetensors {

/// A dtype in a file, and the one that it is read as.
struct StoredType {
  std::string_view name;
  std::size_t size;
  DType dtype;

  constexpr bool is_narrow() const { return size < element_size(dtype); }
};

/// devsel's own types in DType's order, followed by the integer types that must be widened.
inline constexpr StoredType stored_types[] = {
    {"F32", 4, DType::float32}, {"F64", 8, DType::float64},   {"I32", 4, DType::int32},
    {"I64", 8, DType::int64},   {"U8", 1, DType::uint8},      {"BOOL", 1, DType::boolean},
    {"F16", 2, DType::float16}, {"BF16", 2, DType::bfloat16}, {"I8", 1, DType::int8},
    {"I16", 2, DType::int32},   {"U16", 2, DType::int32},     {"U32", 4, DType::int64}};

/// Fills `out`, a tensor of `type.dtype`, with the data from `offset` on.
inline void read_data(const InputFile& file, std::size_t offset, const StoredType& type,
                      std::span<std::byte> out) {
  const auto widen = [&]<class Stored, class T>(Stored /*from*/, T /*to*/) {
    read_numbers<Stored>(file, offset, std::endian::little,
                         std::span{reinterpret_cast<T*>(out.data()), out.size() / sizeof(T)});
  };
  if (type.name == "I16") return widen(std::int16_t{}, std::int32_t{});
  if (type.name == "U16") return widen(std::uint16_t{}, std::int32_t{});
  if (type.name == "U32") return widen(std::uint32_t{}, std::int64_t{});
  file.read(offset, out);
}

}  // namespace devsel::detail::io::safetensors
