#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include <devsel/core/instantiate.hpp>
#include <devsel/io/common/atomic_file.hpp>
#include <devsel/io/common/declared_size.hpp>
#include <devsel/io/common/recognition.hpp>
#include <devsel/io/common/stored_number.hpp>
#include <devsel/io/numpy/header.hpp>
#include <devsel/io/numpy/npy.hpp>
#include <devsel/io/numpy/types.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail::io::npy {

template <class Stored, class T>
Tensor<T> read_as(const InputFile& file, const Header& header) {
  const std::size_t size = declared_size<Stored, T>(header.shape, file);
  const std::size_t present = file.size() - header.data_start;
  if (size > present) reject_as_truncated(file, present, size);
  if (file.text(header.data_start + size, npy_magic.size()) == npy_magic) {
    file.reject(
        "it holds more than one array; in Python, open it once, call np.load(file) for each array, "
        "and np.save each to a file of its own");
  }

  const Tensor<T> tensor = allocate<T>("load_npy", header.shape, Device{});
  const std::endian order = header.descr.starts_with('>') ? std::endian::big : std::endian::little;
  read_numbers<Stored>(file, header.data_start, order,
                       std::span{tensor.data_ptr(), size / sizeof(Stored)});

  if (header.fortran_order) handle_of(tensor)->layout.strides = fortran_strides(header.shape);
  return tensor.contiguous();
}

template <class T>
Tensor<T> read(const InputFile& file) {
  const Header header = read_header(file);
  const std::string_view type = without_byte_order(header.descr);

  if (type == "b1" || type == "u1") return read_as<std::uint8_t, T>(file, header);
  if (type == "u2") return read_as<std::uint16_t, T>(file, header);
  if (type == "u4") return read_as<std::uint32_t, T>(file, header);
  if (type == "u8") return read_as<std::uint64_t, T>(file, header);
  if (type == "i1") return read_as<std::int8_t, T>(file, header);
  if (type == "i2") return read_as<std::int16_t, T>(file, header);
  if (type == "i4") return read_as<std::int32_t, T>(file, header);
  if (type == "i8") return read_as<std::int64_t, T>(file, header);
  if (type == "f2") return read_as<Half, T>(file, header);
  if (type == "f4") return read_as<float, T>(file, header);
  if (type == "f8") return read_as<double, T>(file, header);
  file.reject(
      "its dtype is {}, and only bools, integers and floats of up to 64 bits can be read; "
      "convert it with astype",
      excerpt(header.descr));
}

}  // namespace detail::io::npy

namespace io {

template <Storable T>
Tensor<T> load_npy(const std::filesystem::path& path, Device device) {
  const Device target = detail::resolve(device);
  return detail::io::npy::read<T>(detail::io::InputFile{"load_npy", path}).to(target);
}

DEVSEL_INLINE void save_npy(const std::filesystem::path& path, const AnyTensor& tensor) {
  namespace format = detail::io::npy;

  if (tensor.dtype() == DType::bfloat16) {
    throw Error("save_npy: NumPy has no bfloat16; use .to<float>() first, or save_safetensors");
  }

  const detail::Handle host = detail::contiguous_on_host("save_npy", handle_of(tensor));
  const std::string header = format::encode_header(format::descr_of(host->dtype), host->shape());

  detail::io::AtomicFile file{"save_npy", path};
  file.write(std::as_bytes(std::span{header}));
  file.write({host->data(), host->nbytes()});
  file.commit();
}

DEVSEL_INSTANTIATE_FOR_ELEMENTS(load_npy);

}  // namespace io
}  // namespace devsel
