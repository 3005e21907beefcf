#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include <devsel/core/byte_count.hpp>
#include <devsel/io/common/atomic_file.hpp>
#include <devsel/io/common/elements.hpp>
#include <devsel/io/common/recognition.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/numpy/header.hpp>
#include <devsel/io/numpy/npz.hpp>
#include <devsel/io/numpy/types.hpp>
#include <devsel/io/zip/reader.hpp>
#include <devsel/io/zip/writer.hpp>

// A .npz file is a zip archive with a .npy file for each array.

namespace devsel {
namespace detail::io::npz {

inline constexpr std::string_view suffix = ".npy";

/// When macOS packs files, it adds a namesake of each in a folder of its own.
inline bool is_array(const ZipEntry& entry) {
  return entry.name.ends_with(suffix) && !entry.name.starts_with("__MACOSX/");
}

inline npy::Header read_header(zip::EntryReader& reader, std::string_view name,
                               const InputFile& file) {
  const std::size_t size = reader.bytes_left();
  std::string text = reader.text(npy::preamble_size);
  if (!text.starts_with(npy_magic)) file.reject("{} lacks NumPy's signature", excerpt(name));

  try {
    const auto [start, length] = npy::locate_dict(text, size, file);
    text += reader.text(std::max(start + length, text.size()) - text.size());
    return npy::DictParser{std::string_view{text}.substr(start, length), file}.parse();
  } catch (const FormatError& error) {
    fail<FormatError>("{} (in the array {})", error.what(), excerpt(name));
  }
}

inline ElementFormat format_of(const npy::Header& header, std::string_view name,
                               NarrowIntegers narrow, const InputFile& file) {
  const npy::StoredType* type = npy::find_type(header.descr);
  if (type == nullptr) {
    file.reject("{} has dtype {}, which devsel lacks; convert it with astype, or leave it out",
                excerpt(name), excerpt(header.descr));
  }
  if (type->format.is_narrow() && narrow == NarrowIntegers::refuse) {
    reject_narrow_integers(file, name, header.descr, type->format.dtype);
  }
  return type->format;
}

inline void swap_byte_order(std::span<std::byte> bytes, std::size_t element_size) {
  for (std::size_t at = 0; at < bytes.size(); at += element_size) {
    std::reverse(bytes.data() + at, bytes.data() + at + element_size);
  }
}

inline AnyTensor read_array(zip::EntryReader reader, std::string_view name, Device target,
                            NarrowIntegers narrow, const InputFile& file) {
  const npy::Header header = read_header(reader, name, file);
  const ElementFormat format = format_of(header, name, narrow, file);
  if (overflows_byte_count(header.shape, element_size(format.dtype)) ||
      static_cast<std::size_t>(header.shape.numel()) * format.size != reader.bytes_left()) {
    file.reject("{} has {} bytes of data, which do not make shape {} of {}", excerpt(name),
                reader.bytes_left(), header.shape, excerpt(header.descr));
  }

  AnyTensor tensor =
      read_elements(file, header.shape, format, target, [&](std::span<std::byte> out) {
        reader.read(out);
        if (header.descr.starts_with('>')) swap_byte_order(out, format.size);
      });
  if (!header.fortran_order) return tensor;

  handle_of(tensor)->layout.strides = npy::fortran_strides(header.shape);
  return AnyTensor{as_contiguous(file.op(), handle_of(tensor))};
}

inline void check_writable(const std::string& name, const AnyTensor& tensor) {
  if (tensor.dtype() == DType::bfloat16) {
    fail<Error>(
        "save_npz: {} is bfloat16, which NumPy lacks; use .to<float>() first, or "
        "save_safetensors",
        excerpt(name));
  }
  constexpr std::size_t longest = ZipWriter::max_name_size - suffix.size();
  if (name.size() > longest || contains(name, '\0') || !is_utf8(name)) {
    fail<Error>("save_npz: the name {} must be UTF-8 of at most {} bytes, none of them zero",
                excerpt(name), longest);
  }
}

}  // namespace detail::io::npz

namespace io {

DEVSEL_INLINE StateDict load_npz(const std::filesystem::path& path, Device device,
                                 NarrowIntegers narrow) {
  namespace format = detail::io;

  const Device target = detail::resolve(device);
  const format::InputFile file{"load_npz", path};
  const std::string head = file.text(0, format::head_size);
  const auto reject = [&](std::string_view symptom) {
    format::reject_wrong_format("a .npz file", file, head, symptom);
  };
  if (!format::zip::is_archive(head)) reject("it is not a zip archive");

  const format::ZipReader archive{file};
  StateDict state;
  for (const format::ZipEntry& entry : archive.entries()) {
    if (!format::npz::is_array(entry)) continue;
    const std::string name = entry.name.substr(0, entry.name.size() - format::npz::suffix.size());
    state.set(name, format::npz::read_array(archive.open(entry), name, target, narrow, file));
  }
  if (state.empty() && !archive.entries().empty()) reject("it holds no array");
  return state;
}

DEVSEL_INLINE void save_npz(const std::filesystem::path& path, const StateDict& state) {
  namespace format = detail::io;

  for (const auto& [name, tensor] : state) format::npz::check_writable(name, tensor);

  format::AtomicFile file{"save_npz", path};
  format::ZipWriter archive{file};
  for (const auto& [name, tensor] : state) {
    const detail::Handle host = detail::contiguous_on_host("save_npz", handle_of(tensor));
    const std::string header =
        format::npy::encode_header(format::npy::descr_of(host->dtype), host->shape());
    archive.add(name + std::string{format::npz::suffix},
                {std::as_bytes(std::span{header}), {host->data(), host->nbytes()}});
  }
  archive.finish();
  file.commit();
}

}  // namespace io
}  // namespace devsel
