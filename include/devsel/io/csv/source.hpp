#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include <devsel/core/format.hpp>
#include <devsel/io/common/content.hpp>
#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/recognition.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/csv/encoding.hpp>

// A CSV file's bytes as text, and errors that point into that text.

namespace devsel::detail::io::csv {

/// Whether this is the last byte of an LF, a CR LF or a CR. It may look at the next.
inline bool breaks_line(const char* at) {
  return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
}

/// The text from the start of its second line.
inline std::string_view after_line(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return text;
}

/// The whole text of a file. Every cell is a view into it, so a cell's address gives its line.
class Source {
 public:
  Source(const std::filesystem::path& path, const std::string& option) : file_{"load_csv", path} {
    text_ = with_content(file_, [&](auto& reader) { return read_all(reader); });

    const std::string encoding = encoding_of(text_, option);
    const auto is_ascii = [](char byte) { return (byte & 0x80) == 0; };
    const bool is_ready = encoding == "UTF-8" && std::ranges::all_of(text_, is_ascii);
    const bool is_valid = is_ready || decode_text(std::exchange(text_, {}), encoding, text_);
    if (const std::size_t end = std::min(text_.find('\0'), text_.size());
        !is_valid || end < text_.size()) {
      file_.reject(
          "line {} {} {} text; if the file is text with no byte-order mark, set .encoding to its "
          "encoding, such as \"WINDOWS-1252\" or \"UTF-16LE\"",
          line_of(text().substr(end)), end < text_.size() ? "has a zero byte, so is not" : "is not",
          encoding);
    }
    if (text_.starts_with(byte_order_mark)) text_.erase(0, byte_order_mark.size());
  }

  const InputFile& file() const { return file_; }
  std::string_view text() const { return text_; }

  /// The text from the start of a line, counted from 1.
  std::string_view from_line(int line) const {
    std::string_view rest = text_;
    for (; line > 1 && !rest.empty(); --line) rest = after_line(rest);
    return rest;
  }

  /// The line on which a part of the text starts. It scans from the top, so use it only for errors.
  std::size_t line_of(std::string_view part) const {
    std::size_t line = 1;
    for (const char* at = text_.data(); at != part.data(); ++at) {
      if (breaks_line(at)) ++line;
    }
    return line;
  }

  /// Throws a FormatError about a cell. `column` counts from 0, and the message from 1.
  [[noreturn]] DEVSEL_COLD void reject(std::string_view cell, std::size_t column,
                                       std::string_view cause) const {
    file_.reject("line {}, column {}: {}", line_of(cell), column + 1, cause);
  }

 private:
  template <class Reader>
  std::string read_all(Reader& reader) const {
    std::string bytes = read_text(reader, head_size);
    if (!recognise(bytes).empty()) reject_wrong_format("a CSV file", file_, bytes, {});

    bytes.reserve(file_.size());
    for (std::string part; !(part = read_text(reader, 65'536)).empty();) bytes += part;
    return bytes;
  }

  InputFile file_;
  std::string text_;
};

}  // namespace devsel::detail::io::csv
