#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <devsel/io/common/recognition.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/pickle/interpreter.hpp>
#include <devsel/io/torch/archive.hpp>
#include <devsel/io/torch/checkpoint.hpp>

// Under one folder of any name, the archive has data.pkl, byteorder, and data/KEY for each storage.

namespace devsel::detail::io {
namespace torch {

inline constexpr std::string_view pickle_name = "data.pkl";

/// The folder of the one data.pkl, with its slash. A user who packs the files again may have left
/// that folder out, or put it in another.
inline std::string top_folder(const ZipReader& archive) {
  const InputFile& file = archive.file();
  const ZipEntry* found = nullptr;
  for (const ZipEntry& entry : archive.entries()) {
    const std::string_view name = std::string_view{entry.name}.substr(entry.name.rfind('/') + 1);
    if (name == "archive_format") reject_as_not(torch_format, file, exported_program_advice);
    if (name == "constants.pkl") reject_as_not(torch_format, file, torchscript_advice);
    if (name != pickle_name) continue;

    if (found != nullptr) file.reject("it has more than one {}; unpack it first", pickle_name);
    found = &entry;
  }

  if (found == nullptr) {
    reject_wrong_format(torch_format, file, file.text(0, head_size), "it has no data.pkl");
  }
  return found->name.substr(0, found->name.size() - pickle_name.size());
}

class ArchiveStorages final : public Storages {
 public:
  ArchiveStorages(const ZipReader& archive, const std::string& folder)
      : archive_{archive}, prefix_{folder + "data/"} {}

  std::size_t size_of(std::string_view key) const override { return entry_of(key).size; }

  void read(std::string_view key, std::span<std::byte> out) const override {
    archive_.read(entry_of(key), out);
  }

 private:
  const ZipEntry& entry_of(std::string_view key) const {
    const std::string name = prefix_ + std::string{key};
    const ZipEntry* entry = archive_.find(name);
    if (entry == nullptr) archive_.file().reject("the storage {} is missing", excerpt(name));
    return *entry;
  }

  const ZipReader& archive_;
  std::string prefix_;
};

}  // namespace torch

DEVSEL_INLINE StateDict read_torch_archive(const ZipReader& archive, Device device,
                                           NarrowIntegers narrow) {
  const InputFile& file = archive.file();
  const std::string folder = torch::top_folder(archive);

  const ZipEntry* order = archive.find(folder + "byteorder");
  if (order != nullptr && archive.text(*order, 16) != "little") {
    file.reject("it was saved on a big-endian machine; load and save it again with PyTorch here");
  }

  const ZipEntry& entry = *archive.find(folder + std::string{torch::pickle_name});
  pickle::Input input{file, archive.text(entry, pickle::max_size)};
  return torch::read_checkpoint(pickle::read(input), torch::ArchiveStorages{archive, folder},
                                resolve(device), narrow, file);
}

}  // namespace devsel::detail::io
