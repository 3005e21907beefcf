#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <devsel/io/pickle/interpreter.hpp>
#include <devsel/io/torch/checkpoint.hpp>
#include <devsel/io/zip/reader.hpp>

#include "target.hpp"

// The pickle of a file from torch.save, with no archive around it to refuse a mutation first.

namespace devsel::fuzz {
namespace {

namespace format = detail::io;

/// Keys from "0" up have the sizes of the storages in the seeds named "checkpoint".
class SeedStorages final : public format::torch::Storages {
 public:
  std::size_t size_of(std::string_view key) const override {
    const auto* entry = archive_.find("checkpoint_2/data/" + std::string{key});
    return entry != nullptr ? entry->size : 0;
  }

  void read(std::string_view key, std::span<std::byte> out) const override {
    require(out.size() == size_of(key), "a storage is read whole");
    std::fill(out.begin(), out.end(), std::byte{0x80});
  }

  const format::InputFile& file() const { return file_; }

 private:
  format::InputFile file_{"fuzz", foreign_file("checkpoint_2.pt")};
  format::ZipReader archive_{file_};
};

}  // namespace

void write_seeds(const fs::path& corpus) {
  for (const fs::path& path : fs::directory_iterator{foreign_file("")}) {
    const std::string name = path.stem();
    if (path.extension() != ".pt" || name.starts_with("legacy") || name == "deflated") continue;

    const format::InputFile file{"fuzz", path};
    const format::ZipReader archive{file};
    write_file(corpus / name, archive.text(*archive.find(name + "/data.pkl"), file.size()));
  }
}

void try_input(std::string_view bytes) {
  static const SeedStorages storages;
  const auto state = unless_refused([&] {
    format::pickle::Input input{storages.file(), std::string{bytes}};
    return read_checkpoint(format::pickle::read(input), storages, Device{}, io::widen_integers,
                           storages.file());
  });
  if (!state) return;

  for (const auto& [name, tensor] : *state) require_within_storage(tensor);
}

}  // namespace devsel::fuzz
