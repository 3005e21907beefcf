#include <string_view>

#include <devsel/io/zip/reader.hpp>

#include "target.hpp"

namespace devsel::fuzz {
namespace {

using detail::io::ZipReader;

/// An entry that is refused does not hide those after it.
bool read_all(const ZipReader& archive, int levels) {
  for (const auto& entry : archive.entries()) {
    require(archive.find(entry.name) == &entry, "an entry is found by its name");
    const auto text = unless_refused([&] { return archive.text(entry, entry.size); });
    require(!text || text->size() == entry.size, "an entry has the size that it declares");
    if (levels > 0) unless_refused([&] { return read_all({archive, entry}, levels - 1); });
  }
  return true;
}

}  // namespace

void write_seeds(const fs::path& corpus) {
  copy_seeds(corpus, {"nested.zip", "no_checksums.pt", "deflated.npz", "records.npz"});
}

void try_input(std::string_view bytes) {
  const detail::io::InputFile file{"fuzz", holding(bytes)};
  unless_refused([&] { return read_all(ZipReader{file}, 1); });
}

}  // namespace devsel::fuzz
