#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <devsel/io/atomic_file.hpp>
#include <devsel/io/input_file.hpp>
#include <devsel/io/safetensors_header.hpp>
#include <devsel/io/text.hpp>
#include <devsel/tensor/state_dict.hpp>

namespace devsel {
namespace detail::io::safetensors {

inline AnyTensor read_tensor(const InputFile& file, const Entry& entry, std::size_t data_start) {
  const Handle tensor = allocate("load_safetensors", entry.shape, entry.dtype, Device{});
  const std::span<std::byte> bytes{tensor->data(), tensor->nbytes()};
  file.read(data_start + entry.begin, bytes);

  // Any other byte in a C++ bool is undefined behaviour.
  const auto is_bool = [](std::byte value) { return value <= std::byte{1}; };
  if (entry.dtype == DType::boolean && !std::all_of(bytes.begin(), bytes.end(), is_bool)) {
    file.reject("{} is BOOL, but holds a byte other than 0 and 1", excerpt(entry.name));
  }
  return AnyTensor{tensor};
}

/// The entries in the order of their data: widest dtype first, which keeps every tensor aligned.
inline std::vector<Entry*> widest_first(std::vector<Entry>& entries) {
  std::vector<Entry*> order;
  order.reserve(entries.size());
  for (Entry& entry : entries) order.push_back(&entry);
  std::stable_sort(order.begin(), order.end(), [](const Entry* a, const Entry* b) {
    return element_size(a->dtype) > element_size(b->dtype);
  });
  return order;
}

/// An entry for each tensor, in the state's own order, so that loading gives that order back.
inline std::vector<Entry> lay_out(const StateDict& state) {
  std::vector<Entry> entries;
  for (const auto& [name, tensor] : state) {
    if (name == metadata_key) fail<Error>("save_safetensors: the name \"{}\" is reserved", name);
    if (!is_utf8(name)) {
      fail<Error>("save_safetensors: the name of entry {} is not valid UTF-8", entries.size());
    }
    entries.push_back({name, tensor.dtype(), tensor.shape(), 0, tensor.nbytes()});
  }

  std::size_t offset = 0;
  for (Entry* entry : widest_first(entries)) {
    entry->begin += offset;
    entry->end += offset;
    offset = entry->end;
  }
  return entries;
}

}  // namespace detail::io::safetensors

namespace io {

/// The tensors in a safetensors file, in its header's order. For a GPU, the host holds only one of
/// them at a time.
inline StateDict load_safetensors(const std::filesystem::path& path,
                                  Device device = DeviceType::cpu) {
  namespace format = detail::io::safetensors;

  const Device target = detail::resolve(device);
  const detail::io::InputFile file{"load_safetensors", path};
  const format::Header header = format::read_header(file);

  StateDict state;
  for (const format::Entry& entry : header.entries) {
    state.set(entry.name, format::read_tensor(file, entry, header.data_start).to(target));
  }
  return state;
}

/// Writes tensors of any device and layout. If it fails, it throws and `path` is as it was.
inline void save_safetensors(const std::filesystem::path& path, const StateDict& state) {
  namespace format = detail::io::safetensors;

  std::vector<format::Entry> entries = format::lay_out(state);
  const std::string header = format::encode_header(entries);
  if (header.size() - format::length_size > format::max_json_size) {
    detail::fail<Error>("save_safetensors: the header would exceed the format's limit of {} bytes",
                        format::max_json_size);
  }

  detail::io::AtomicFile file{"save_safetensors", path};
  file.write(std::as_bytes(std::span{header}));
  for (const format::Entry* entry : format::widest_first(entries)) {
    const AnyTensor tensor = state.at(entry->name);
    const detail::Handle host = detail::readable("save_safetensors", handle_of(tensor));
    file.write({host->data(), host->nbytes()});
  }
  file.commit();
}

}  // namespace io
}  // namespace devsel
