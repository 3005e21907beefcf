#include <span>
#include <string>
#include <string_view>

#include <devsel/io/common/atomic_file.hpp>
#include <devsel/io/numpy/npz.hpp>
#include <devsel/io/zip/reader.hpp>
#include <devsel/io/zip/writer.hpp>

#include "target.hpp"

// An input is tried as a whole file, and as the one array in an archive whose checksum is right.

namespace devsel::fuzz {
namespace {

const fs::path& archive_holding(std::string_view array) {
  detail::io::AtomicFile file{"fuzz", scratch()};
  detail::io::ZipWriter archive{file};
  archive.add("x.npy", {std::as_bytes(std::span{array})});
  archive.finish();
  file.commit();
  return scratch();
}

void try_file(const fs::path& path) {
  const auto state =
      unless_refused([&] { return io::load_npz(path, DeviceType::cpu, io::widen_integers); });
  if (!state) return;

  // Not every name that an archive can hold may be saved.
  StateDict numbered;
  for (const auto& [name, tensor] : *state) numbered.set(std::to_string(numbered.size()), tensor);
  io::save_npz(path, numbered);

  const StateDict again = io::load_npz(path);
  require(again.keys() == numbered.keys(), "a saved copy has the same names");
  for (const auto& [name, tensor] : again) {
    require(are_identical(tensor, numbered.at(name)), "a saved copy has the same tensors");
  }
}

}  // namespace

void write_seeds(const fs::path& corpus) {
  copy_seeds(corpus, {"stored.npz", "deflated.npz", "narrow.npz"});

  const detail::io::InputFile file{"fuzz", foreign_file("stored.npz")};
  const detail::io::ZipReader archive{file};
  for (const auto& entry : archive.entries()) {
    write_file(corpus / fs::path{entry.name}.filename(), archive.text(entry, entry.size));
  }
}

void try_input(std::string_view bytes) {
  try_file(holding(bytes));
  try_file(archive_holding(bytes));
}

}  // namespace devsel::fuzz
