#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <devsel/core/byte_size.hpp>
#include <devsel/core/environment.hpp>
#include <devsel/core/layout.hpp>
#include <devsel/core/shape.hpp>
#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/little_endian.hpp>
#include <devsel/io/common/recognition.hpp>
#include <devsel/io/common/scanner.hpp>
#include <devsel/io/common/text.hpp>

// A .npy file is a magic string, a version, a length, a Python dict of that length, and the data.

namespace devsel::detail::io::npy {

/// The largest header that version 1 allows. An array of numbers needs a few hundred bytes.
inline constexpr std::size_t max_dict_size = 65535;

struct Header {
  std::string descr;  ///< Byte order, kind and size, as in "<f4".
  bool fortran_order = false;
  Shape shape;
  std::size_t data_start = 0;
};

/// Parses the small subset of Python syntax that a header uses.
class DictParser {
 public:
  DictParser(std::string_view text, const InputFile& file) : text_{text}, file_{file} {}

  Header parse() {
    expect("{");
    while (!text_.accept("}")) {
      read_member();
      if (!text_.next_is("}")) expect(",");
    }
    if (!text_.is_at_end()) malformed("the end");

    if (!descr_ || !fortran_order_ || !shape_) {
      file_.reject("its header must have descr, fortran_order and shape");
    }
    return {*descr_, *fortran_order_, *shape_};
  }

 private:
  void read_member() {
    const std::string key = read_string();
    expect(":");

    if (key == "descr" && !descr_) {
      if (text_.next_is("["))
        file_.reject("it holds records; save each field as an array of its own");
      descr_ = read_string();
    } else if (key == "fortran_order" && !fortran_order_) {
      fortran_order_ = text_.accept("True");
      if (!*fortran_order_) expect("False");
    } else if (key == "shape" && !shape_) {
      shape_ = read_shape();
    } else {
      file_.reject("its header has an unknown or repeated key, {}", excerpt(key));
    }
  }

  std::string read_string() {
    const std::string_view quote = text_.next_is("\"") ? "\"" : "'";
    expect(quote);
    std::string text{text_.take_bytes(text_.rest().find(quote))};
    expect(quote);
    return text;
  }

  Shape read_shape() {
    Shape shape;
    expect("(");
    while (!text_.accept(")")) {
      const std::string_view digits = text_.take_digits();
      if (digits.empty()) malformed("a size");

      const std::optional<std::int64_t> size = parse_integer(digits);
      if (!size) file_.reject("its size {} overflows 64 bits", excerpt(digits));
      if (shape.dim() == max_dims) file_.reject("it has more than {} dimensions", max_dims);
      shape.push_back(*size);

      text_.accept("L");  // Python 2 wrote this suffix on long integers.
      if (!text_.next_is(")")) expect(",");
    }
    return shape;
  }

  void expect(std::string_view token) {
    if (!text_.accept(token)) malformed(token);
  }

  [[noreturn]] void malformed(std::string_view expected) const {
    file_.reject("its header is malformed: expected {} at {}", expected, excerpt(text_.rest()));
  }

  Scanner text_;
  const InputFile& file_;
  std::optional<std::string> descr_;
  std::optional<bool> fortran_order_;
  std::optional<Shape> shape_;
};

/// The magic string, the version, and the longer of the two forms of the dict's length.
inline constexpr std::size_t preamble_size = npy_magic.size() + 6;

struct DictPlace {
  std::size_t start;
  std::size_t length;
};

/// `head` is the start of a .npy file of `size` bytes.
inline DictPlace locate_dict(std::string_view head, std::size_t size, const InputFile& file) {
  if (head.size() < preamble_size) file.reject("the file is truncated within its header");
  const int major = static_cast<unsigned char>(head[npy_magic.size()]);
  const int minor = static_cast<unsigned char>(head[npy_magic.size() + 1]);
  if (major < 1 || major > 3 || minor != 0) {
    file.reject("it is of version {}.{}, and only 1.0, 2.0 and 3.0 are known", major, minor);
  }

  constexpr std::size_t length_start = npy_magic.size() + 2;
  const std::size_t start = length_start + (major == 1 ? 2 : 4);
  const std::size_t length = from_little_endian(head.substr(length_start, start - length_start));
  if (length > size - start) file.reject("the file is truncated within its header");
  if (length > max_dict_size)
    file.reject("its header has {} bytes, and the limit is {}", length, max_dict_size);
  return {start, length};
}

inline Header read_header(const InputFile& file) {
  const std::string head = file.text(0, head_size);
  if (!head.starts_with(npy_magic))
    reject_wrong_format("a .npy file", file, head, "it lacks NumPy's signature");

  const auto [start, length] = locate_dict(head, file.size(), file);
  Header header = DictParser{file.text(start, length), file}.parse();
  header.data_start = start + length;
  return header;
}

/// In Fortran order, the first index varies fastest.
inline Shape fortran_strides(Shape shape) {
  std::reverse(shape.begin(), shape.end());
  Shape strides = Layout::contiguous(shape).strides;
  std::reverse(strides.begin(), strides.end());
  return strides;
}

/// Builds a version 1.0 header, which has room for any shape of up to `max_dims` dimensions. It is
/// padded to align the data.
inline std::string encode_header(std::string_view descr, const Shape& shape) {
  std::string sizes = shape.str();
  sizes = sizes.substr(1, sizes.size() - 2) + (shape.dim() == 1 ? "," : "");
  const std::string dict =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", descr, sizes);

  constexpr std::size_t dict_start = npy_magic.size() + 4;
  const std::size_t length = round_up_bytes(dict_start + dict.size() + 1, 64) - dict_start;
  const std::string version_and_length{1, 0, static_cast<char>(length),
                                       static_cast<char>(length >> 8)};
  return fmt::format("{}{}{:<{}}\n", npy_magic, version_and_length, dict, length - 1);
}

}  // namespace devsel::detail::io::npy
