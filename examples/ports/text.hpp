#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <fstream>
#include <iterator>
#include <stdexcept>

#include <devsel/device.hpp>

namespace example {

inline constexpr std::int64_t byte_values = 256;

/// Bytes for a language model to predict.
class Text {
 public:
  /// With no file, the text is a list of sums such as "12+34=46;".
  Text(const std::string& path, devsel::Device device) {
    const std::string text = path.empty() ? sums() : contents_of(path);
    const std::vector<std::uint8_t> bytes(text.begin(), text.end());
    bytes_ = devsel::from_vector(bytes, {-1}, device).to<std::int64_t>();
  }

  /// Excerpts, [batch, length], and the bytes that follow each of theirs.
  auto batch(std::int64_t step, std::int64_t batch, std::int64_t length) const {
    if (bytes_.numel() <= length)
      throw std::runtime_error(fmt::format("the text needs more than {} bytes", length));

    const auto windows = bytes_.unfold(0, length + 1, 1);
    const auto starts =
        (devsel::arange(batch, bytes_.device()) + (step * batch)) * 7919 % windows.size(0);
    const auto excerpts = windows[starts];
    return std::pair{excerpts.slice(1, 0, -1), excerpts.slice(1, 1)};
  }

 private:
  static std::string sums() {
    std::string text;
    for (int i = 0; i < 5000; ++i)
      text += fmt::format("{}+{}={};", i * 37 % 97, i * 11 % 89, (i * 37 % 97) + (i * 11 % 89));
    return text;
  }

  static std::string contents_of(const std::string& path) {
    std::ifstream file{path, std::ios::binary};
    if (!file) throw std::runtime_error("cannot open \"" + path + '"');
    return {std::istreambuf_iterator<char>{file}, {}};
  }

  devsel::Tensor<std::int64_t> bytes_;
};

}  // namespace example
