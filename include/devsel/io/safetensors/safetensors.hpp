#pragma once

#include <filesystem>
#include <map>
#include <string>

#include <devsel/io/common/narrow_integers.hpp>
#include <devsel/tensor/state_dict.hpp>

namespace devsel::io {

/// The free text that a safetensors file may carry.
using Metadata = std::map<std::string, std::string>;

/// Loads the tensors of a safetensors file, in its header's order. `path` may also be the index of
/// a checkpoint in shards, or a folder that holds a checkpoint. When loading to a GPU, the host
/// holds only one tensor at a time.
StateDict load_safetensors(const std::filesystem::path& path, Device device = DeviceType::cpu,
                           NarrowIntegers narrow = NarrowIntegers::refuse);

/// Reads only the header, and no tensor data.
Metadata load_safetensors_metadata(const std::filesystem::path& path);

/// Writes tensors of any device and layout. If it fails, it throws and `path` is unchanged.
void save_safetensors(const std::filesystem::path& path, const StateDict& state,
                      const Metadata& metadata = {});

}  // namespace devsel::io

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/io/safetensors/safetensors-inl.hpp>
#endif
