#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/json_reader.hpp>
#include <devsel/io/common/recognition.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/safetensors/header.hpp>
#include <devsel/platform/utf8_path.hpp>

// A checkpoint in shards is several safetensors files beside a JSON index, whose "weight_map" gives
// each tensor's file.

namespace devsel::detail::io::safetensors {

/// From each tensor's name to the name of its file.
using WeightMap = std::map<std::string, std::string>;

/// A header's length may start with the bytes of `{"` too, but zeros follow them.
inline bool is_index(const InputFile& file) {
  const std::string head = file.text(0, head_size);
  return is_json_object(head) && !contains(head, '\0');
}

/// Judges by the name alone. In Hugging Face's cache, every file is a link that leaves its folder.
inline bool stays_in_folder(const std::string& name) {
  const std::filesystem::path path = path_from_utf8(name);
  return !path.has_root_path() && std::find(path.begin(), path.end(), "..") == path.end() &&
         !contains(name, '\0');
}

inline WeightMap read_weight_map(const InputFile& index) {
  if (index.size() > max_json_size) {
    index.reject("it is JSON of {} bytes, and the limit for an index is {}", index.size(),
                 max_json_size);
  }

  const std::string text = index.text(0, index.size());
  JsonReader json{index, opening_of(text)};
  WeightMap files;
  json.object([&](const std::string& key) {
    if (key != "weight_map") return json.skip_value();
    json.object([&](const std::string& name) { files[name] = json.string(); });
  });
  json.expect_end();

  if (files.empty()) {
    reject_as_not("a safetensors file", index,
                  "it is JSON, and has no \"weight_map\" that names shards");
  }
  return files;
}

inline std::filesystem::path path_of_shard(const std::string& name,
                                           const std::filesystem::path& folder,
                                           const InputFile& index) {
  if (!stays_in_folder(name)) index.reject("the shard {} is outside its folder", excerpt(name));

  std::filesystem::path path = folder / path_from_utf8(name);
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) {
    index.reject("the shard {} is missing from its folder; download it", excerpt(name));
  }
  return path;
}

/// The shards, in the order of their names. All their headers are checked here, so that a bad last
/// shard is found before the first is loaded. As in transformers, a shard may hold more than the
/// index lists.
inline std::vector<std::filesystem::path> find_shards(const InputFile& index,
                                                      const std::filesystem::path& folder) {
  const WeightMap listed = read_weight_map(index);
  std::set<std::string> names;
  for (const auto& [tensor, shard] : listed) names.insert(shard);

  std::vector<std::filesystem::path> paths;
  WeightMap found;
  for (const std::string& shard : names) {
    paths.push_back(path_of_shard(shard, folder, index));
    const Header header = read_header(InputFile{index.op(), paths.back()});
    for (const Entry& entry : header.entries) {
      if (found.contains(entry.name)) {
        index.reject("{} is in both {} and {}", excerpt(entry.name), excerpt(found[entry.name]),
                     excerpt(shard));
      }
      found[entry.name] = shard;
    }
  }

  for (const auto& [tensor, shard] : listed) {
    if (found[tensor] == shard) continue;
    index.reject("{} is not in {}, so the index and the shards are not of one checkpoint",
                 excerpt(tensor), excerpt(shard));
  }
  return paths;
}

}  // namespace devsel::detail::io::safetensors
