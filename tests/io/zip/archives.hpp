#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/files.hpp"

// Builds zip archives by the format's specification, with any fault that a test asks for.

namespace devsel::test {

struct Member {
  std::string name;
  std::string data{};
  std::uint32_t crc = 0;
  std::uint64_t method = 0;
  std::uint64_t flags = 0;
  std::optional<std::uint64_t> size{};
  std::optional<std::uint64_t> stored_size{};
  std::optional<std::uint64_t> offset{};
};

/// As when a writer cannot seek, it has no sizes.
inline std::string local_header_of(const std::string& name) {
  return "PK\3\4" + std::string(22, '\0') + little_endian(name.size(), 4) + name;
}

/// Every size and offset is in its zip64 form.
inline std::string zip_file(const std::vector<Member>& members) {
  std::string contents;
  std::string directory;
  for (const Member& member : members) {
    directory += "PK\1\2" + little_endian(0, 4) + little_endian(member.flags, 2) +
                 little_endian(member.method, 6) + little_endian(member.crc, 4) +
                 std::string(8, '\xFF') + little_endian(member.name.size(), 2) +
                 little_endian(28, 2) + std::string(10, '\0') + std::string(4, '\xFF') +
                 member.name;
    directory += little_endian(1, 2) + little_endian(24, 2) +
                 little_endian(member.size.value_or(member.data.size()), 8) +
                 little_endian(member.stored_size.value_or(member.data.size()), 8) +
                 little_endian(member.offset.value_or(contents.size()), 8);
    contents += local_header_of(member.name) + member.data;
  }

  const std::string end = "PK\6\6" + little_endian(44, 8) + std::string(12, '\0') +
                          little_endian(members.size(), 8) + little_endian(members.size(), 8) +
                          little_endian(directory.size(), 8) + little_endian(contents.size(), 8);
  const std::string locator = "PK\6\7" + little_endian(0, 4) +
                              little_endian(contents.size() + directory.size(), 8) +
                              little_endian(1, 4);
  return contents + directory + end + locator + "PK\5\6" + std::string(16, '\xFF') +
         little_endian(0, 2);
}

}  // namespace devsel::test
