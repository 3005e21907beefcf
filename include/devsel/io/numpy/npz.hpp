#pragma once

#include <filesystem>

#include <devsel/io/common/narrow_integers.hpp>
#include <devsel/tensor/state_dict.hpp>

namespace devsel::io {

/// Loads the arrays of a file from np.savez or np.savez_compressed, in its order, as contiguous
/// tensors of their own dtypes.
StateDict load_npz(const std::filesystem::path& path, Device device = DeviceType::cpu,
                   NarrowIntegers narrow = NarrowIntegers::refuse);

/// Writes tensors of any device and layout, as np.savez does. If it fails, it throws and `path` is
/// unchanged.
void save_npz(const std::filesystem::path& path, const StateDict& state);

}  // namespace devsel::io

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/io/numpy/npz-inl.hpp>
#endif
