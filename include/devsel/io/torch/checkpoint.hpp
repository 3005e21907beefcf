#pragma once

#include <cstddef>
#include <cstring>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/io/common/elements.hpp>
#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/pickle/value.hpp>
#include <devsel/io/torch/flatten.hpp>
#include <devsel/io/torch/numbers.hpp>
#include <devsel/io/torch/records.hpp>
#include <devsel/io/torch/storage.hpp>
#include <devsel/tensor/state_dict.hpp>

// From a pickle to a StateDict, whichever of torch.save's two formats holds the storages.

namespace devsel::detail::io::torch {

inline constexpr std::string_view torch_format = "a file from torch.save";

/// Where a format keeps the data of the storages.
class Storages {
 public:
  /// The number of bytes that the file really has for a storage. Throws if it has no such storage.
  virtual std::size_t size_of(std::string_view key) const = 0;

  virtual void read(std::string_view key, std::span<std::byte> out) const = 0;

 protected:
  ~Storages() = default;
};

[[noreturn]] inline void reject_whole_object(const Value& root, const InputFile& file) {
  // The legacy format wraps the class of a module in a persistent id.
  const Value& type =
      root.maker->is(Kind::persistent_id) ? (*root.maker->arguments)[1] : *root.maker;
  file.reject(
      "it holds a whole {} object, which needs its Python class; if it is a model that you trust, "
      "save its weights with `torch.save(torch.load(path, \"cpu\", weights_only=False)"
      ".state_dict(), new_path)`",
      excerpt(type.text));
}

/// A model inside a checkpoint is passed over like any object only if no weight is lost that way,
/// as when Lightning keeps one among the hyperparameters, beside the state dict.
inline void refuse_hidden_parameters(const pickle::Pickle& pickle,
                                     const std::set<std::string_view>& loaded_storages,
                                     const InputFile& file) {
  for (const Value& value : pickle.values) {
    if (!is_parameter(value)) continue;

    const Value* arguments = unwrap(value).arguments;
    const bool is_dense = arguments != nullptr && is_storage((*arguments)[0]);
    if (is_dense && loaded_storages.contains(read_storage_record((*arguments)[0], file).key)) {
      continue;
    }
    file.reject(
        "it holds parameters inside a whole pickled model or optimiser; if you trust the file, "
        "open it with `torch.load(path, \"cpu\", weights_only=False)`, replace each such object "
        "with its state_dict(), and save it again");
  }
}

/// Refuses what cannot be loaded, before any data is read.
inline void check_leaves(const pickle::Pickle& pickle, const std::vector<Leaf>& leaves,
                         const Storages& storages, NarrowIntegers narrow, const InputFile& file) {
  if (leaves.empty() && pickle.root->is(Kind::object) &&
      !pickle.root->maker_name().starts_with("collections.")) {
    reject_whole_object(*pickle.root, file);
  }

  std::set<std::string_view> names;
  std::set<std::string_view> keys;
  for (const auto& [name, value] : leaves) {
    if (!names.insert(name).second) {
      file.reject("two of its entries are named {} once keys are joined with dots; rename one",
                  excerpt(name));
    }
    if (!is_tensor(*value)) continue;

    const StorageRecord storage = TensorParser{file, name}.parse(*value).storage;
    if (storage.type->format.is_narrow() && narrow == NarrowIntegers::refuse) {
      reject_narrow_integers(file, name, storage.type->name, storage.type->format.dtype);
    }
    const std::size_t size = storages.size_of(storage.key);
    if (size != storage.bytes || size % storage.type->format.size != 0) {
      file.reject("the storage of {} has {} bytes, and is described as {} bytes of {}",
                  excerpt(name), size, storage.bytes, storage.type->name);
    }
    keys.insert(storage.key);
  }
  refuse_hidden_parameters(pickle, keys, file);
}

inline AnyTensor to_scalar(NumberRecord number, Device target, const InputFile& file) {
  return read_elements(file, {}, {number.dtype}, target, [&](std::span<std::byte> out) {
    std::memcpy(out.data(), &number.bits, out.size());
  });
}

/// Reads each storage once, so that tied weights and views share their memory again. A storage that
/// only passed-over objects use is not read.
inline StateDict read_checkpoint(const pickle::Pickle& pickle, const Storages& storages,
                                 Device target, NarrowIntegers narrow, const InputFile& file) {
  const std::vector<Leaf> leaves = Flattener{pickle, file}.run();
  check_leaves(pickle, leaves, storages, narrow, file);

  StateDict state;
  StateDict flat;
  for (const auto& [name, value] : leaves) {
    if (!is_tensor(*value)) {
      state.set(name, to_scalar(*read_number(*value), target, file));
      continue;
    }

    const TensorRecord tensor = TensorParser{file, name}.parse(*value);
    const StorageRecord& storage = tensor.storage;
    const ElementFormat format = storage.type->format;
    // Untyped bytes may be viewed as more than one dtype.
    const std::string id = fmt::format("{} {}", storage.type->name, storage.key);
    if (!flat.contains(id)) {
      const auto fill = [&](std::span<std::byte> out) { storages.read(storage.key, out); };
      flat.set(id, read_elements(file, {storage.bytes / format.size}, format, target, fill));
    }
    state.set(name,
              stored_view(file, name, flat.at(id), tensor.sizes, tensor.strides, tensor.offset));
  }
  return state;
}

}  // namespace devsel::detail::io::torch
