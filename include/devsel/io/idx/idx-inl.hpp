#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <string>

#include <devsel/core/instantiate.hpp>
#include <devsel/io/common/content.hpp>
#include <devsel/io/common/declared_size.hpp>
#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/recognition.hpp>
#include <devsel/io/common/stored_number.hpp>
#include <devsel/io/idx/idx.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail::io::idx {

template <class Reader>
Shape read_shape(Reader& reader, const InputFile& file, int rank) {
  if (rank > max_dims) file.reject("it has {} dimensions, and the limit is {}", rank, max_dims);

  Shape shape;
  while (shape.dim() < rank) {
    const std::string size = read_text(reader, sizeof(std::uint32_t));
    if (size.size() < sizeof(std::uint32_t)) file.reject("the file is truncated within its header");
    shape.push_back(from_bytes<std::uint32_t>(size.data(), std::endian::big));
  }
  return shape;
}

template <class Stored, class T, class Reader>
Tensor<T> read_as(Reader& reader, const InputFile& file, int rank) {
  const Shape shape = read_shape(reader, file, rank);
  const auto chunks = read_rest(reader, file, declared_size<Stored, T>(shape, file));

  Tensor<T> tensor = allocate<T>("load_idx", shape, Device{});
  T* out = tensor.data_ptr();
  for (const std::string& chunk : chunks) out = decode<Stored>(chunk, std::endian::big, out, file);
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
  reject_wrong_format("an IDX file", file, magic + read_text(reader, head_size),
                      "it does not start with two zero bytes, a known type and a rank");
}

}  // namespace detail::io::idx

namespace io {

template <Number T>
  requires detail::NotNarrow<T>
Tensor<T> load_idx(const std::filesystem::path& path) {
  const detail::io::InputFile file{"load_idx", path};
  const auto parse = [&](auto& reader) { return detail::io::idx::read<T>(reader, file); };
  return detail::io::with_content(file, parse);
}

DEVSEL_INSTANTIATE_FOR_COMPUTE_FLOATS(load_idx);
DEVSEL_INSTANTIATE_FOR_COMPUTE_INTEGERS(load_idx);

}  // namespace io
}  // namespace devsel
