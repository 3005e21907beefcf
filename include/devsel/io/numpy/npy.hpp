#pragma once

#include <filesystem>

#include <devsel/tensor/tensor.hpp>

namespace devsel::io {

/// Loads a NumPy .npy file as a contiguous tensor. A conversion to T that would change a value is
/// an error, except between float types.
template <Storable T>
Tensor<T> load_npy(const std::filesystem::path& path, Device device = DeviceType::cpu);

/// Writes a tensor of any device and layout. If it fails, it throws and `path` is unchanged.
void save_npy(const std::filesystem::path& path, const AnyTensor& tensor);

}  // namespace devsel::io

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/io/numpy/npy-inl.hpp>
#endif
