#pragma once

#include <devsel/io.hpp>
#include <devsel/platform/utf8_path.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <sstream>
#include <string>
#include <string_view>

#include "support/device.hpp"

namespace devsel::test {

/// A new, empty folder that is removed with all that is in it. Its name is not ASCII.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    do {
      path_ = std::filesystem::temp_directory_path() / u8"devsel-\u8A66\u9A13-";
      path_ += std::to_string(std::random_device{}());
    } while (!std::filesystem::create_directory(path_));
  }

  ~TemporaryFolder() { std::filesystem::remove_all(path_); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  /// Writes `bytes` to the file named "input", and returns its path.
  std::filesystem::path holding(std::string_view bytes) const {
    std::ofstream{path_ / "input", std::ios::binary} << bytes;
    return path_ / "input";
  }

  auto file_count() const { return std::distance(std::filesystem::directory_iterator{path_}, {}); }

 private:
  std::filesystem::path path_;
};

inline std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream{path, std::ios::binary}.rdbuf();
  return bytes.str();
}

inline std::string little_endian(std::uint64_t value, int width) {
  std::string bytes;
  for (int i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i));
  return bytes;
}

/// A file that PyTorch, NumPy or transformers wrote, through write.py in the same folder.
inline std::filesystem::path foreign_file(const std::string& name) {
  return file("fixtures/formats/" + name);
}

inline std::string safetensors_file(const std::string& json, const std::string& data = "") {
  return little_endian(json.size(), 8) + json + data;
}

/// A CPU tensor of up to four dimensions, which may be empty, with any bits that its dtype allows.
inline AnyTensor random_bits(std::mt19937& random, DType dtype) {
  Shape shape;
  for (auto left = random() % 5; left > 0; --left) shape.push_back(static_cast<int>(random() % 5));

  const detail::Handle tensor = detail::allocate("random_bits", shape, dtype, Device{});
  for (std::size_t i = 0; i < tensor->nbytes(); ++i) {
    tensor->data()[i] = static_cast<std::byte>(random() % (dtype == DType::boolean ? 2 : 256));
  }
  return AnyTensor{tensor};
}

inline std::string bytes_of(const AnyTensor& tensor) {
  const detail::Handle host = detail::contiguous_on_host("bytes_of", handle_of(tensor));
  return {reinterpret_cast<const char*>(host->data()), host->nbytes()};
}

/// Unlike check_close, it sees the sign of zero, a NaN's payload, and all of an int64.
inline void check_identical(const AnyTensor& actual, const AnyTensor& expected) {
  CHECK(to_string(actual.dtype()) == to_string(expected.dtype()));
  CHECK(actual.shape() == expected.shape());
  CHECK(bytes_of(actual) == bytes_of(expected));
}

/// Checks that `load` rejects a file of these bytes, naming both the file and the cause.
template <class Load>
void check_rejected(Load load, std::string_view bytes, std::string_view cause) {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.holding(bytes);

  INFO("expected cause: " << cause);
  const std::string message = message_of<FormatError>([&] { return load(path); });
  check_contains(message, detail::to_utf8(path));
  check_contains(message, cause);
}

/// Changes a few bytes of `whole`, many times over. `load` must succeed or throw FormatError.
template <class Load>
void check_survives_mutation(Load load, const std::string& whole) {
  const TemporaryFolder folder;
  std::mt19937 random{7};
  int refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string bytes = whole;
    for (auto left = 1 + (random() % 3); left > 0; --left) {
      bytes[random() % bytes.size()] = static_cast<char>(random());
    }
    try {
      load(folder.holding(bytes));
    } catch (const FormatError&) {
      ++refused;
    }
  }
  CHECK(refused > 0);
}

template <class Load>
void check_rejects_truncation(Load load, const std::string& whole) {
  const TemporaryFolder folder;
  std::mt19937 random{7};
  for (std::size_t size = whole.size() - 1; size > 32; size -= 1 + (random() % 16)) {
    CHECK_ERROR(FormatError, "truncated", load(folder.holding(whole.substr(0, size))));
  }
}

}  // namespace devsel::test
