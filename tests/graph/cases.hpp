#pragma once

// The models are in cases/, and write_cases.py exports them.

#include <devsel/exported.hpp>

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "graph/archive.hpp"
#include "io/files.hpp"

namespace devsel::test {

using Names = std::vector<std::string>;

inline std::filesystem::path exported_file(const std::string& name) {
  return file("fixtures/exported/cases/" + name + ".pt2");
}

inline nn::Exported exported(const std::string& name) {
  return load_exported(exported_file(name), device());
}

inline std::vector<AnyTensor> example_inputs(const std::string& name) {
  return load_example_inputs(exported_file(name), device());
}

inline nn::Exported exported(const Archive& archive) {
  const TemporaryFolder folder;
  return load_exported(folder.holding(archive.bytes()), device());
}

/// Replaces the first `before`, which must be there.
inline void replace_in(std::string& text, std::string_view before, std::string_view after) {
  const std::size_t at = text.find(before);
  REQUIRE(at != std::string::npos);
  text.replace(at, before.size(), after);
}

/// A model with one change to the text of its graph.
inline nn::Exported edited(const std::string& name, std::string_view before,
                           std::string_view after) {
  Archive archive{exported_file(name)};
  replace_in(archive.graph(), before, after);
  return exported(archive);
}

}  // namespace devsel::test
