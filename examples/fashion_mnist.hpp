#pragma once

#include <devsel/io.hpp>

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>

// Zalando Research's Fashion-MNIST: 60,000 training and 10,000 test images in ten classes.

namespace example::fashion_mnist {

/// Where Debian's dataset-fashion-mnist puts it.
inline constexpr const char* default_folder = "/usr/share/datasets/fashion-mnist";

enum class Split { train, test };

/// On the CPU, in file order.
struct Samples {
  devsel::Tensor<float> images;         ///< [N, 1, 28, 28], from 0 to 1.
  devsel::Tensor<std::int64_t> labels;  ///< [N], from 0 to 9.
};

/// Finds the file of that name, whether it is compressed or not.
inline std::filesystem::path find_file(const std::filesystem::path& folder,
                                       const std::string& name) {
  for (const char* suffix : {"", ".gz"}) {
    if (std::filesystem::exists(folder / (name + suffix))) return folder / (name + suffix);
  }
  throw std::runtime_error(
      fmt::format("\"{}\" has no {}.gz; install the package dataset-fashion-mnist, "
                  "or name the folder that holds Fashion-MNIST",
                  folder.string(), name));
}

inline Samples load(Split split, const std::filesystem::path& folder = default_folder) {
  namespace io = devsel::io;

  const std::string prefix = split == Split::train ? "train" : "t10k";
  const auto pixels = io::load_idx<std::uint8_t>(find_file(folder, prefix + "-images-idx3-ubyte"));
  const auto labels = io::load_idx<std::int64_t>(find_file(folder, prefix + "-labels-idx1-ubyte"));

  if (labels.dim() != 1 || pixels.shape() != devsel::Shape{labels.numel(), 28, 28}) {
    throw std::runtime_error(
        fmt::format("\"{}\" is not Fashion-MNIST: its images have shape {} and its labels {}",
                    folder.string(), pixels.shape(), labels.shape()));
  }
  return {pixels.unsqueeze(1).to<float>().div_(255), labels};
}

}  // namespace example::fashion_mnist
