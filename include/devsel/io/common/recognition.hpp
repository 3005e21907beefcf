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

/// The text after any byte-order mark and spaces.
inline std::string_view opening_of(std::string_view text) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

inline bool is_markup(std::string_view head) {
  const std::string text = lowered(opening_of(head));
  return text.starts_with("<!") || text.starts_with("<html") || text.starts_with("<head") ||
         text.starts_with("<?xml");
}

inline bool is_json_object(std::string_view head) {
  head = opening_of(head);
  return head.starts_with('{') && opening_of(head.substr(1)).starts_with('"');
}

/// Pickle protocols 2 to 5 start with the PROTO opcode and the protocol number.
inline bool is_pickle(std::string_view head) {
  return head.size() >= 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5;
}

/// Before PyTorch 1.6, a file started with a pickle of this number. Protocol 4 puts a frame first.
inline bool is_legacy_torch(std::string_view head) {
  constexpr std::string_view magic = "\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19";
  return is_pickle(head) && contains(head.substr(0, 32), magic);
}

inline constexpr std::string_view torchscript_advice =
    "it is a TorchScript archive; for load_torch, save its weights in Python with "
    "`torch.save(torch.jit.load(path, \"cpu\").state_dict(), new_path)`";

inline constexpr std::string_view exported_program_advice =
    "it is a program from torch.export; use load_exported, from <devsel/exported.hpp>";

/// What a file is, and what to do about it. Empty if that is not known. The `tail` tells kinds of
/// zip archive apart, since they list their members at the end.
inline std::string_view recognise(std::string_view head, std::string_view tail = {}) {
  const bool is_zip = head.starts_with("PK\x03\x04");
  // What follows a second signature may be in another archive, which this one holds.
  const std::string_view first_entry = is_zip ? head.substr(0, head.find("PK\x03\x04", 4)) : "";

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
  if (is_json_object(head)) {
    if (!contains(head, "\"weight_map\"") && !contains(tail, ".safetensors\"")) return "it is JSON";
    if (!contains(tail, ".bin\"")) {
      return "it is the JSON index of a checkpoint in shards; use load_safetensors";
    }
    return "it is the JSON index of a checkpoint in shards from torch.save; use load_torch on each "
           "file that it names, and gather their entries in one StateDict with set(name, tensor)";
  }
  if (is_zip && contains(tail, "/constants.pkl")) return torchscript_advice;
  if (is_zip && contains(tail, "/archive_format")) return exported_program_advice;
  if (is_legacy_torch(head) || contains(first_entry, "data.pkl")) {
    return "it is a pickle from torch.save; use load_torch";
  }
  if (is_pickle(head)) {
    return "it is a pickle that torch.save did not write; if you trust it, open it in Python with "
           "pickle.load, and write its tensors with torch.save for load_torch";
  }
  if (contains(first_entry, ".npy")) return "it is a NumPy .npz file; use load_npz";
  if (is_zip && contains(head, "[Content_Types].xml")) {
    return "it is an Excel workbook or another Office file; save the sheet as CSV";
  }
  if (is_zip) return "it is a zip archive; unpack it first";
  if (head.starts_with(gzip_magic)) {
    return "it is compressed; unpack it with `gunzip < path > new_path`";
  }
  if (head.starts_with(npy_magic)) return "it is a NumPy .npy file; use load_npy";
  // A CSV file may start with these letters too, but not with the Thrift field that follows them.
  if (head.starts_with("PAR1\x15")) return "it is a Parquet file; use load_parquet";
  if (head.starts_with("\x89HDF")) return "it is an HDF5 file";
  if (head.starts_with("GGUF")) return "it is a GGUF file";
  return {};
}

/// How many bytes from the start of a file `recognise` needs.
inline constexpr std::size_t head_size = 512;

[[noreturn]] inline void reject_as_not(std::string_view format, const InputFile& file,
                                       std::string_view reason) {
  file.reject("this is not {}: {}", format, reason);
}

/// Throws an error saying that the file is not in `format`. The message names the real format if
/// `head` identifies it, and otherwise gives `symptom`.
[[noreturn]] inline void reject_wrong_format(std::string_view format, const InputFile& file,
                                             std::string_view head, std::string_view symptom) {
  const std::size_t tail_size = std::min<std::size_t>(file.size(), 65'536);
  const std::string_view known = recognise(head, file.text(file.size() - tail_size, tail_size));
  reject_as_not(format, file, known.empty() ? symptom : known);
}

}  // namespace devsel::detail::io
