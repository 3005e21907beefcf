#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/core/byte_count.hpp>
#include <devsel/core/dtype.hpp>
#include <devsel/core/shape.hpp>
#include <devsel/io/common/declared_size.hpp>
#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/json_reader.hpp>
#include <devsel/io/common/recognition.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/safetensors/types.hpp>

// A safetensors file is an 8-byte length, that many bytes of JSON, and then the tensors' data.

namespace devsel::detail::io::safetensors {

static_assert(std::endian::native == std::endian::little,
              "devsel: safetensors files are read and written only on little-endian machines");

inline constexpr std::size_t length_size = sizeof(std::uint64_t);
inline constexpr std::size_t max_json_size = 100'000'000;
inline constexpr std::string_view metadata_key = "__metadata__";

using Metadata = std::map<std::string, std::string>;

/// A tensor's description, and the half-open range of bytes that it occupies in the data.
struct Entry {
  std::string name;
  StoredType type;
  Shape shape;
  std::size_t begin;
  std::size_t end;
};

struct Header {
  std::vector<Entry> entries;
  Metadata metadata;
  std::size_t data_start;
};

inline std::size_t read_json_size(const InputFile& file) {
  const std::string head = file.text(0, head_size);
  const auto reject = [&](std::string_view symptom) {
    reject_wrong_format("a safetensors file", file, head, symptom);
  };
  if (head.size() <= length_size) reject("it is too short to hold a header, so may be truncated");

  std::uint64_t size = 0;
  std::memcpy(&size, head.data(), length_size);
  // In a file of another kind, the first bytes are no length, and reporting one would mislead.
  const std::string_view openings = size > max_json_size ? "{" : "{ \t\r\n";
  if (!contains(openings, head[length_size])) reject("its header is not a JSON object");
  if (size > max_json_size) {
    reject(
        fmt::format("it declares a header of {} bytes, and the limit is {}", size, max_json_size));
  }
  if (size > file.size() - length_size) {
    file.reject("the file is truncated: it has {} bytes, and its header alone needs {}",
                file.size(), length_size + size);
  }
  return size;
}

inline StoredType read_type(JsonReader& json, const InputFile& file, const std::string& name) {
  const std::string text = json.string();
  const auto* type = std::ranges::find(stored_types, text, &StoredType::name);
  if (type == std::end(stored_types)) {
    file.reject(
        "{} has dtype {}, which devsel lacks; convert it first, as with PyTorch's .float() or "
        ".long()",
        excerpt(name), excerpt(text));
  }
  return *type;
}

inline Shape read_sizes(JsonReader& json, const InputFile& file, const std::string& name,
                        std::string_view field) {
  Shape sizes;
  json.array([&] {
    if (sizes.dim() == max_dims) {
      file.reject("the {} of {} has more than {} entries", field, excerpt(name), max_dims);
    }
    sizes.push_back(json.whole_number());
  });
  return sizes;
}

inline Entry read_entry(JsonReader& json, const InputFile& file, const std::string& name) {
  std::optional<StoredType> type;
  std::optional<Shape> shape;
  Shape offsets;
  json.object([&](const std::string& field) {
    if (field == "dtype") {
      type = read_type(json, file, name);
    } else if (field == "shape") {
      shape = read_sizes(json, file, name, field);
    } else if (field == "data_offsets") {
      offsets = read_sizes(json, file, name, field);
    } else {
      json.skip_value();
    }
  });

  if (!type) file.reject("{} has no dtype", excerpt(name));
  if (!shape) file.reject("{} has no shape", excerpt(name));
  if (offsets.size() != 2) file.reject("{} has no pair of data_offsets", excerpt(name));

  if (overflows_byte_count(*shape, element_size(type->dtype))) {
    file.reject("the shape {} of {} overflows a 64-bit size", *shape, excerpt(name));
  }
  const std::size_t bytes = static_cast<std::size_t>(shape->numel()) * type->size;
  if (std::cmp_not_equal(offsets[1] - offsets[0], bytes)) {
    file.reject("{} has data_offsets {}, but shape {} of {} takes {} bytes", excerpt(name), offsets,
                *shape, type->name, bytes);
  }
  const auto begin = static_cast<std::size_t>(offsets[0]);
  return {name, *type, *shape, begin, begin + bytes};
}

/// The tensors must cover the data exactly, so their total size cannot exceed the file's.
inline void check_coverage(const Header& header, const InputFile& file) {
  std::vector<const Entry*> in_order;
  in_order.reserve(header.entries.size());
  for (const Entry& entry : header.entries) in_order.push_back(&entry);
  std::sort(in_order.begin(), in_order.end(), [](const Entry* a, const Entry* b) {
    return std::pair{a->begin, a->end} < std::pair{b->begin, b->end};
  });

  std::size_t covered = 0;
  for (const Entry* entry : in_order) {
    if (entry->begin != covered) {
      file.reject("{} starts at byte {} of the data, not {}, which leaves {}", excerpt(entry->name),
                  entry->begin, covered, entry->begin < covered ? "an overlap" : "a gap");
    }
    covered = entry->end;
  }

  const std::size_t present = file.size() - header.data_start;
  if (covered > present) reject_as_truncated(file, present, covered);
  if (covered < present) file.reject("{} bytes follow the last tensor", present - covered);
}

/// Reads the header, and checks everything that it declares against the file.
inline Header read_header(const InputFile& file) {
  const std::string text = file.text(length_size, read_json_size(file));
  Header header{{}, {}, length_size + text.size()};

  JsonReader json{file, text};
  json.object([&](const std::string& name) {
    if (name != metadata_key) {
      header.entries.push_back(read_entry(json, file, name));
    } else if (!json.accept_null()) {
      json.object([&](const std::string& key) { header.metadata[key] = json.string(); });
    }
  });
  json.expect_end();

  check_coverage(header, file);
  return header;
}

/// The length and the JSON, padded so that the data starts on a multiple of 8.
inline std::string encode_header(const std::vector<Entry>& entries, const Metadata& metadata) {
  const auto add = [](std::string& members, std::string_view key, const std::string& value) {
    members += fmt::format("{}{}:{}", members.empty() ? "" : ",", json_string(key), value);
  };

  std::string notes;
  for (const auto& [key, value] : metadata) add(notes, key, json_string(value));
  std::string members;
  if (!notes.empty()) add(members, metadata_key, '{' + notes + '}');
  for (const Entry& entry : entries) {
    add(members, entry.name,
        fmt::format(R"({{"dtype":"{}","shape":{},"data_offsets":[{},{}]}})", entry.type.name,
                    entry.shape, entry.begin, entry.end));
  }

  std::string json = '{' + members + '}';
  while (json.size() % length_size != 0) json += ' ';

  const std::uint64_t size = json.size();
  return std::string{reinterpret_cast<const char*>(&size), length_size} + json;
}

}  // namespace devsel::detail::io::safetensors
