#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <system_error>
#include <vector>

#include <devsel/io/common/atomic_file.hpp>
#include <devsel/io/common/elements.hpp>
#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/safetensors/folder.hpp>
#include <devsel/io/safetensors/header.hpp>
#include <devsel/io/safetensors/safetensors.hpp>
#include <devsel/io/safetensors/shards.hpp>
#include <devsel/tensor/state_dict.hpp>

namespace devsel {
namespace detail::io::safetensors {

inline AnyTensor read_tensor(const InputFile& file, const Entry& entry, std::size_t data_start,
                             Device target) {
  const Handle tensor = allocate_host_tensor(file, entry.shape, entry.type.dtype, target);
  const std::span<std::byte> bytes{tensor->data(), tensor->nbytes()};
  read_data(file, data_start + entry.begin, entry.type, bytes);

  // Any other byte in a C++ bool is undefined behaviour.
  const auto is_bool = [](std::byte value) { return value <= std::byte{1}; };
  if (entry.type.dtype == DType::boolean && !std::all_of(bytes.begin(), bytes.end(), is_bool)) {
    file.reject("{} is BOOL, but holds a byte other than 0 and 1", excerpt(entry.name));
  }
  return AnyTensor{tensor}.to(target);
}

inline void refuse_narrow_integers(const Header& header, const InputFile& file) {
  for (const Entry& entry : header.entries) {
    if (!entry.type.is_narrow()) continue;
    reject_narrow_integers(file, entry.name, entry.type.name, entry.type.dtype);
  }
}

inline void load_into(StateDict& state, const InputFile& file, Device target,
                      NarrowIntegers narrow) {
  const Header header = read_header(file);
  if (narrow == NarrowIntegers::refuse) refuse_narrow_integers(header, file);

  for (const Entry& entry : header.entries) {
    state.set(entry.name, read_tensor(file, entry, header.data_start, target));
  }
}

/// The entries in the order of their data: widest dtype first, which keeps every tensor aligned.
inline std::vector<Entry*> widest_first(std::vector<Entry>& entries) {
  std::vector<Entry*> order;
  order.reserve(entries.size());
  for (Entry& entry : entries) order.push_back(&entry);
  // Not stable_sort, which Clang 19 finds deprecated code in when it is libstdc++ 12's.
  std::sort(order.begin(), order.end(), [](const Entry* a, const Entry* b) {
    return a->type.size != b->type.size ? a->type.size > b->type.size : a < b;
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
    const StoredType& type = stored_types[static_cast<std::size_t>(tensor.dtype())];
    entries.push_back({name, type, tensor.shape(), 0, tensor.nbytes()});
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

DEVSEL_INLINE StateDict load_safetensors(const std::filesystem::path& path, Device device,
                                         NarrowIntegers narrow) {
  namespace format = detail::io::safetensors;

  const Device target = detail::resolve(device);
  std::error_code ignored;
  const std::filesystem::path start =
      std::filesystem::is_directory(path, ignored) ? format::checkpoint_in(path) : path;
  const detail::io::InputFile file{"load_safetensors", start};

  StateDict state;
  if (format::is_index(file)) {
    for (const std::filesystem::path& shard : format::find_shards(file, start.parent_path())) {
      format::load_into(state, {"load_safetensors", shard}, target, narrow);
    }
  } else {
    format::load_into(state, file, target, narrow);
  }
  return state;
}

DEVSEL_INLINE Metadata load_safetensors_metadata(const std::filesystem::path& path) {
  const detail::io::InputFile file{"load_safetensors_metadata", path};
  return detail::io::safetensors::read_header(file).metadata;
}

DEVSEL_INLINE void save_safetensors(const std::filesystem::path& path, const StateDict& state,
                                    const Metadata& metadata) {
  namespace format = detail::io::safetensors;

  for (const auto& [key, value] : metadata) {
    if (detail::io::is_utf8(key) && detail::io::is_utf8(value)) continue;
    detail::fail<Error>("save_safetensors: the metadata {} is not valid UTF-8",
                        detail::io::excerpt(key));
  }

  std::vector<format::Entry> entries = format::lay_out(state);
  const std::string header = format::encode_header(entries, metadata);
  if (header.size() - format::length_size > format::max_json_size) {
    detail::fail<Error>("save_safetensors: the header would exceed the format's limit of {} bytes",
                        format::max_json_size);
  }

  detail::io::AtomicFile file{"save_safetensors", path};
  file.write(std::as_bytes(std::span{header}));
  for (const format::Entry* entry : format::widest_first(entries)) {
    const AnyTensor tensor = state.at(entry->name);
    const detail::Handle host = detail::contiguous_on_host("save_safetensors", handle_of(tensor));
    file.write({host->data(), host->nbytes()});
  }
  file.commit();
}

}  // namespace io
}  // namespace devsel
