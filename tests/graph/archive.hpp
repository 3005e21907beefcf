#pragma once

// Takes a .pt2 file apart and packs it again with correct checksums, so that a change reaches the
// parser behind the zip reader. The fuzzer uses it too.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>

#include <devsel/io/zip/crc32.hpp>
#include <devsel/io/zip/reader.hpp>

namespace devsel::test {

struct Archive {
  std::map<std::string, std::string> entries;

  explicit Archive(const std::filesystem::path& path) {
    const detail::io::InputFile file{"test", path};
    const detail::io::ZipReader reader{file};
    for (const auto& entry : reader.entries()) entries[entry.name] = reader.text(entry, SIZE_MAX);
  }

  std::string& graph() { return entries.at("archive/models/model.json"); }
  std::string& weights() { return entries.at("archive/data/weights/model_weights_config.json"); }

  std::string bytes() const {
    std::string body;
    std::string directory;
    for (const auto& [name, data] : entries) {
      const std::uint32_t crc = detail::io::zip::extend_crc32(0, std::as_bytes(std::span{data}));
      const std::string fields = number(20, 2) + std::string(8, '\0') + number(crc, 4) +
                                 number(data.size(), 4) + number(data.size(), 4) +
                                 number(name.size(), 4);
      directory.append("PK\1\2").append(number(20, 2)).append(fields).append(10, '\0');
      directory.append(number(body.size(), 4)).append(name);
      body.append("PK\3\4").append(fields).append(name).append(data);
    }
    return body + directory + "PK\5\6" + number(0, 4) + number(entries.size(), 2) +
           number(entries.size(), 2) + number(directory.size(), 4) + number(body.size(), 6);
  }

 private:
  static std::string number(std::uint64_t value, int width) {
    std::string bytes;
    for (int i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i));
    return bytes;
  }
};

}  // namespace devsel::test
