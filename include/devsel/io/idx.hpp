#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/io/content.hpp>
#include <devsel/io/declared_size.hpp>
#include <devsel/io/input_file.hpp>
#include <devsel/io/recognition.hpp>
#include <devsel/tensor/tensor.hpp>

// An IDX file is two zero bytes, a type, a rank, 32-bit sizes and then the data, all big-endian.

namespace devsel {
namespace detail::io::idx {

template <class T>
T from_big_endian(const char* first) {
  std::array<char, sizeof(T)> bytes{};
  std::copy_n(first, sizeof(T), bytes.begin());
  if constexpr (std::endian::native == std::endian::little) {
    std::reverse(bytes.begin(), bytes.end());
  }
  return std::bit_cast<T>(bytes);
}

/// One float type may round to another. Any other conversion must keep the value.
template <class T, class Stored>
bool can_hold(Stored stored) {
  const auto value = static_cast<double>(stored);  // Exact for every IDX type.
  if constexpr (std::floating_point<T>) {
    return std::floating_point<Stored> || static_cast<T>(stored) == value;
  } else {
    // 2^digits is exact in a double, as the largest int64 is not.
    constexpr auto limit = static_cast<double>(std::uint64_t{1} << std::numeric_limits<T>::digits);
    constexpr auto lowest = static_cast<double>(std::numeric_limits<T>::lowest());
    return value >= lowest && value < limit && static_cast<double>(static_cast<T>(value)) == value;
  }
}

/// Returns the end of what it wrote.
template <class Stored, class T>
T* decode(std::string_view bytes, T* out, const InputFile& file) {
  if constexpr (std::same_as<Stored, std::uint8_t>) {
    // Nearly every real file is of this type, which has no byte order and fits in all others.
    return std::copy_n(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), out);
  } else {
    for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(Stored)) {
      const auto value = from_big_endian<Stored>(&bytes[offset]);
      if (!can_hold<T>(value)) {
        file.reject("it holds {}, which {} cannot; load it as double", +value, dtype_of<T>);
      }
      *out++ = static_cast<T>(value);  // NOLINT(bugprone-signed-char-misuse): it is a number.
    }
    return out;
  }
}

template <class Reader>
Shape read_shape(Reader& reader, const InputFile& file, int rank) {
  if (rank > max_dims) file.reject("it has {} dimensions, and the limit is {}", rank, max_dims);

  Shape shape;
  while (shape.dim() < rank) {
    const std::string size = read_text(reader, sizeof(std::uint32_t));
    if (size.size() < sizeof(std::uint32_t)) file.reject("the file is truncated within its header");
    shape.push_back(from_big_endian<std::uint32_t>(size.data()));
  }
  return shape;
}

template <class Stored, class T, class Reader>
Tensor<T> read_as(Reader& reader, const InputFile& file, int rank) {
  const Shape shape = read_shape(reader, file, rank);
  if (!declared_size(shape, std::max(sizeof(Stored), sizeof(T)))) {
    file.reject("its shape {} overflows a 64-bit size", shape);
  }
  const std::vector<std::string> chunks =
      read_rest(reader, file, *declared_size(shape, sizeof(Stored)));

  Tensor<T> tensor = allocate<T>("load_idx", shape, Device{});
  T* out = tensor.data_ptr();
  for (const std::string& chunk : chunks) out = decode<Stored>(chunk, out, file);
  return tensor;
}

template <class T, class Reader>
Tensor<T> read(Reader& reader, const InputFile& file) {
  const std::string magic = read_text(reader, 4);
  if (magic.size() == 4 && magic[0] == 0 && magic[1] == 0) {
    const int rank = static_cast<unsigned char>(magic[3]);
    switch (magic[2]) {
      case 0x08: return read_as<std::uint8_t, T>(reader, file, rank);
      case 0x09: return read_as<std::int8_t, T>(reader, file, rank);
      case 0x0B: return read_as<std::int16_t, T>(reader, file, rank);
      case 0x0C: return read_as<std::int32_t, T>(reader, file, rank);
      case 0x0D: return read_as<float, T>(reader, file, rank);
      case 0x0E: return read_as<double, T>(reader, file, rank);
      default: break;
    }
  }
  reject_as_not("an IDX file", file, magic + read_text(reader, head_size),
                "it does not start with two zero bytes, a known type and a rank");
}

}  // namespace detail::io::idx

namespace io {

/// The array in an IDX file, MNIST's format, on the CPU. The file may be compressed with gzip.
/// A conversion to T that would change a value is an error, except between float types.
template <Number T>
Tensor<T> load_idx(const std::filesystem::path& path) {
  const detail::io::InputFile file{"load_idx", path};
  const auto parse = [&](auto& reader) { return detail::io::idx::read<T>(reader, file); };
  return detail::io::with_content(file, parse);
}

}  // namespace io
}  // namespace devsel
