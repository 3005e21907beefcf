#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/text.hpp>

// Identifies a file that is not in the expected format, so that the error can say what it is.

namespace devsel::detail::io {

inline constexpr std::string_view gzip_magic = "\x1F\x8B";
inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Whether the text opens with a tag, after any byte-order mark and spaces.
inline bool is_markup(std::string_view head) {
  if (head.starts_with(byte_order_mark)) head.remove_prefix(byte_order_mark.size());
  head.remove_prefix(std::min(head.find_first_not_of(" \t\r\n"), head.size()));

  std::string lowered{head};
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lowered.starts_with("<!") || lowered.starts_with("<html") ||
         lowered.starts_with("<head") || lowered.starts_with("<?xml");
}

/// Pickle protocols 2 to 5 start with the PROTO opcode and the protocol number.
inline bool is_pickle(std::string_view head) {
  return head.size() >= 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5;
}

/// What a file that starts with `head` is, and what to do about it. Empty if that is not known.
inline std::string_view recognise(std::string_view head) {
  const bool is_zip = head.starts_with("PK\x03\x04");

  if (head.empty()) return "it is empty";
  if (head.starts_with("version https://git-lfs")) {
    return "it is a Git LFS pointer; fetch the real file with `git lfs pull`";
  }
  if (is_markup(head)) {
    return "it is an HTML or XML page, probably from a failed download; check the address";
  }
  // No safetensors header comes near 4 GiB, so the upper half of its length is zero.
  if (head.size() > 8 && head.substr(4, 5) == std::string_view{"\0\0\0\0{", 5}) {
    return "it is a safetensors file; use load_safetensors";
  }
  if (is_pickle(head) || (is_zip && head.find("data.pkl") != std::string_view::npos)) {
    return "it is a pickle, as torch.save writes; convert it in Python with "
           "safetensors.torch.save_file(torch.load(path, weights_only=True), new_path)";
  }
  if (is_zip && head.find("[Content_Types].xml") != std::string_view::npos) {
    return "it is an Excel workbook or another Office file; save the sheet as CSV";
  }
  if (is_zip) return "it is a zip archive; unpack it first";
  if (head.starts_with(gzip_magic)) return "it is compressed; unpack it with gunzip";
  if (head.starts_with(npy_magic)) return "it is a NumPy .npy file; use load_npy";
  if (head.starts_with("\x89HDF")) return "it is an HDF5 file";
  if (head.starts_with("GGUF")) return "it is a GGUF file";
  return {};
}

/// How many bytes from the start of a file `recognise` needs.
inline constexpr std::size_t head_size = 512;

/// Throws an error saying that the file is not in `format`. The message names the real format if
/// `head` identifies it, and otherwise gives `symptom`.
[[noreturn]] inline void reject_wrong_format(std::string_view format, const InputFile& file,
                                             std::string_view head, std::string_view symptom) {
  const std::string_view known = recognise(head);
  file.reject("this is not {}: {}", format, known.empty() ? symptom : known);
}

}  // namespace devsel::detail::io
