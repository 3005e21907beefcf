#pragma once

// What the descriptors of cuDNN's convolutions point to.

#include <array>

#include "cudnn/handle.hpp"

/// Packed, with the channels first.
struct cudnnTensorStruct {
  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  std::array<std::int64_t, 4> sizes{};

  std::int64_t count() const { return sizes[0] * sizes[1] * sizes[2] * sizes[3]; }
};

struct cudnnFilterStruct : cudnnTensorStruct {};

struct cudnnConvolutionStruct {
  std::array<std::int64_t, 2> padding{};
  std::array<std::int64_t, 2> stride{};
  std::array<std::int64_t, 2> dilation{};
  bool flips = false;
  cudnnDataType_t sums = CUDNN_DATA_FLOAT;
  std::int64_t groups = 1;
  cudnnMathType_t math = CUDNN_DEFAULT_MATH;

  std::array<std::int64_t, 4> output_sizes(const cudnnTensorStruct& in,
                                           const cudnnFilterStruct& filter) const {
    devsel::sim::require_good(in.count() > 0 && stride[0] > 0 &&
                              in.sizes[1] == filter.sizes[1] * groups &&
                              filter.sizes[0] % groups == 0);
    std::array<std::int64_t, 4> sizes{in.sizes[0], filter.sizes[0]};
    for (std::size_t d = 0; d < 2; ++d) {
      const std::int64_t room =
          in.sizes[d + 2] + (2 * padding[d]) - (((filter.sizes[d + 2] - 1) * dilation[d]) + 1);
      devsel::sim::require_good(room >= 0);
      sizes[d + 2] = 1 + (room / stride[d]);
    }
    return sizes;
  }
};
