#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <system_error>

#include <devsel/core/error.hpp>
#include <devsel/core/format.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/platform/utf8_path.hpp>

// Finds the checkpoint in a folder.

namespace devsel::detail::io::safetensors {

[[noreturn]] inline void reject_folder(const std::filesystem::path& folder,
                                       std::string_view cause) {
  fail<Error>("load_safetensors: cannot read \"{}\": {}", to_utf8(folder), cause);
}

/// Hidden files are left out, such as those that macOS puts beside others.
inline std::set<std::string> names_in(const std::filesystem::path& folder) {
  std::set<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator at{folder, error}; !error && at != end(at);
       at.increment(error)) {
    const std::string name = to_utf8(at->path().filename());
    if (!name.starts_with('.')) names.insert(name);
  }
  if (error) reject_folder(folder, error.message());
  return names;
}

/// Empty if no name has that suffix.
inline std::string only_name_with(std::string_view suffix, const std::set<std::string>& names,
                                  const std::filesystem::path& folder) {
  std::string found;
  for (const std::string& name : names) {
    if (!name.ends_with(suffix)) continue;
    if (!found.empty()) {
      reject_folder(folder, fmt::format("it is a folder with both {} and {}; name the file to load",
                                        excerpt(found), excerpt(name)));
    }
    found = name;
  }
  return found;
}

/// The file or the index that transformers would load, and otherwise the only one that there is.
inline std::filesystem::path checkpoint_in(const std::filesystem::path& folder) {
  const std::set<std::string> names = names_in(folder);
  for (const char* usual : {"model.safetensors", "model.safetensors.index.json"}) {
    if (names.contains(usual)) return folder / usual;
  }

  const std::string index = only_name_with(".safetensors.index.json", names, folder);
  if (!index.empty()) return folder / path_from_utf8(index);

  for (const std::string& name : names) {
    if (!name.ends_with(".safetensors") || !contains(name, "-of-0")) continue;
    reject_folder(folder, fmt::format("it is a folder with the shard {}, but no index; download "
                                      "the .safetensors.index.json file",
                                      excerpt(name)));
  }

  const std::string file = only_name_with(".safetensors", names, folder);
  if (!file.empty()) return folder / path_from_utf8(file);

  reject_folder(folder, names.contains("pytorch_model.bin")
                            ? "it is a folder with no safetensors file; use load_torch on its "
                              "pytorch_model.bin"
                            : "it is a folder with no safetensors file or index");
}

}  // namespace devsel::detail::io::safetensors
