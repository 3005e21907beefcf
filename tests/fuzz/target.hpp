#pragma once

#include <unistd.h>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <optional>
#include <string_view>

#include <devsel/tensor/tensor.hpp>

// What the libFuzzer targets share. Each defines write_seeds and try_input, and is given the folder
// of its corpus as its first argument.

namespace devsel::fuzz {

namespace fs = std::filesystem;

void write_seeds(const fs::path& corpus);
void try_input(std::string_view bytes);

inline void write_file(const fs::path& path, std::string_view bytes) {
  std::ofstream{path, std::ios::binary} << bytes;
}

/// A file that PyTorch, NumPy or transformers wrote.
inline fs::path foreign_file(std::string_view name) {
  return fs::path{DEVSEL_TEST_DIR} / "fixtures/formats" / name;
}

inline void copy_seeds(const fs::path& corpus, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    fs::copy(foreign_file(name), corpus, fs::copy_options::overwrite_existing);
  }
}

/// This process's one temporary file.
inline const fs::path& scratch() {
  static const struct Scratch {
    fs::path path = fs::temp_directory_path() / fmt::format("devsel-fuzz-{}", getpid());
    ~Scratch() { unlink(path.c_str()); }
  } file;
  return file.path;
}

inline const fs::path& holding(std::string_view bytes) {
  write_file(scratch(), bytes);
  return scratch();
}

/// Nothing if the file is refused. Any exception but a FormatError is a finding.
template <class Load>
auto unless_refused(Load load) -> std::optional<decltype(load())> {
  try {
    return load();
  } catch (const FormatError&) {
    return std::nullopt;
  }
}

inline void require(bool holds, std::string_view claim) {
  if (holds) return;
  fmt::print(stderr, "this does not hold: {}\n", claim);
  std::abort();
}

/// For contiguous tensors on the CPU.
inline bool are_identical(const AnyTensor& a, const AnyTensor& b) {
  return a.dtype() == b.dtype() && a.shape() == b.shape() &&
         std::memcmp(handle_of(a)->data(), handle_of(b)->data(), a.nbytes()) == 0;
}

inline void require_within_storage(const AnyTensor& tensor) {
  const detail::TensorState& state = *handle_of(tensor);
  const auto end = static_cast<std::size_t>(state.layout.offset + state.layout.span());
  require(end <= state.storage->bytes() / element_size(state.dtype), "a view is in its storage");
}

}  // namespace devsel::fuzz

// NOLINTBEGIN(readability-identifier-naming, misc-definitions-in-headers)

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const bool has_corpus = *count > 1 && std::filesystem::is_directory((*arguments)[1]);
  if (has_corpus) devsel::fuzz::write_seeds((*arguments)[1]);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  devsel::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}

// NOLINTEND(readability-identifier-naming, misc-definitions-in-headers)
