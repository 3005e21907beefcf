#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <devsel/core/format.hpp>
#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/recognition.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/common/utf16.hpp>

// A CSV file's bytes as text, and errors that point into that text.

namespace devsel::detail::io::csv {

template <class Part>
bool contains(std::string_view text, Part part) {
  return text.find(part) != std::string_view::npos;
}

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
  explicit Source(const std::filesystem::path& path) : file_{"load_csv", path} {
    const std::string head = file_.text(0, head_size);
    if (!recognise(head).empty()) reject_wrong_format("a CSV file", file_, head, {});

    text_ = file_.text(0, file_.size());
    if (const auto order = utf16_order(text_)) {
      std::optional<std::string> decoded = from_utf16(text_, *order);
      if (!decoded) file_.reject("this is not a CSV file: it is binary, or damaged UTF-16");
      text_ = std::move(*decoded);
    }
    if (const std::size_t zero = text_.find('\0'); zero != std::string::npos) {
      file_.reject("this is not a CSV file in UTF-8 or UTF-16: line {} has a zero byte",
                   line_of(text().substr(zero)));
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
  InputFile file_;
  std::string text_;
};

}  // namespace devsel::detail::io::csv
