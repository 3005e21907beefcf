#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string_view>

#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/little_endian.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/pickle/interpreter.hpp>
#include <devsel/io/torch/checkpoint.hpp>
#include <devsel/io/torch/records.hpp>
#include <devsel/tensor/state_dict.hpp>

// The format from before PyTorch 1.6 is five pickles: a magic number, a version, facts about the
// machine, the object, and a list of keys. Each key's storage follows, after its count of elements.
// Those are little-endian on every machine.

namespace devsel::detail::io::torch {

class LegacyStorages final : public Storages {
 public:
  /// The data starts at `offset`. Only `object` tells how large each storage's elements are.
  LegacyStorages(const InputFile& file, const pickle::Pickle& object, const Value& keys,
                 std::size_t offset)
      : file_{file} {
    for (const Value& value : object.values) {
      if (!is_storage(value)) continue;
      const StorageRecord storage = read_storage_record(value, file);
      places_.try_emplace(storage.key, Place{storage.type->format.size});
    }

    for (const Value* key : keys.items) offset = locate(key->text, offset);
  }

  std::size_t size_of(std::string_view key) const override { return place_of(key).size; }

  void read(std::string_view key, std::span<std::byte> out) const override {
    file_.read(place_of(key).start, out);
  }

 private:
  struct Place {
    std::size_t element_size;
    std::size_t start = 0;  ///< Zero until the storage is located.
    std::size_t size = 0;
  };

  /// Returns where the next storage is.
  std::size_t locate(std::string_view key, std::size_t offset) {
    const auto found = places_.find(key);
    if (found == places_.end() || found->second.start != 0) {
      file_.reject("its list of storages has an unknown or repeated key, {}", excerpt(key));
    }

    Place& place = found->second;
    const std::size_t count = from_little_endian(file_.text(offset, 8));
    place.start = offset + 8;
    if (place.start > file_.size() || count > (file_.size() - place.start) / place.element_size) {
      file_.reject("the file is truncated: it ends within the storage {}", excerpt(key));
    }
    place.size = count * place.element_size;
    return place.start + place.size;
  }

  const Place& place_of(std::string_view key) const {
    const Place& place = places_.at(key);
    if (place.start == 0) file_.reject("the storage {} is missing", excerpt(key));
    return place;
  }

  const InputFile& file_;
  std::map<std::string_view, Place> places_;
};

inline StateDict read_legacy(const InputFile& file, Device target, NarrowIntegers narrow) {
  constexpr int known_version = 1001;

  pickle::Input input{file};
  pickle::read(input);  // The magic number, by which the caller knew the format.
  if (pickle::read(input).root->integer != known_version) {
    file.reject("it is not of version {}, the only one before PyTorch 1.6", known_version);
  }
  pickle::read(input);

  const pickle::Pickle object = pickle::read(input);
  const pickle::Pickle keys = pickle::read(input);
  const LegacyStorages storages{file, object, *keys.root, input.position()};
  return read_checkpoint(object, storages, target, narrow, file);
}

}  // namespace devsel::detail::io::torch
