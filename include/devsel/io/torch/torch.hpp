#pragma once

#include <filesystem>

#include <devsel/io/common/narrow_integers.hpp>
#include <devsel/tensor/state_dict.hpp>

namespace devsel::io {

/// Loads the tensors and numbers of a file from torch.save, and runs nothing that it contains.
/// Nested keys are joined with dots, numbers become scalars, and other objects are passed over.
/// Tensors keep their strides, and those that shared memory share it again.
StateDict load_torch(const std::filesystem::path& path, Device device = DeviceType::cpu,
                     NarrowIntegers narrow = NarrowIntegers::refuse);

}  // namespace devsel::io

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/io/torch/torch-inl.hpp>
#endif
