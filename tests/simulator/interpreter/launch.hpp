#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "interpreter/program.hpp"

namespace devsel::sim {

struct Operation;

using Dimensions = std::array<unsigned, 3>;

inline std::size_t volume(const Dimensions& size) {
  return std::size_t{size[0]} * size[1] * size[2];
}

/// The coordinates of the `index`-th point of `size`, with x varying fastest.
inline Dimensions coordinates(std::size_t index, const Dimensions& size) {
  if (index < size[0]) return {static_cast<unsigned>(index), 0, 0};
  return {static_cast<unsigned>(index % size[0]), static_cast<unsigned>(index / size[0] % size[1]),
          static_cast<unsigned>(index / size[0] / size[1])};
}

struct Launch {
  const Program* program;
  Dimensions grid_size;
  Dimensions block_size;
  std::size_t dynamic_shared_bytes;
  std::vector<std::byte> parameters;
};

/// Thrown by `trap` and by a failed assert, which on a GPU leave a sticky error and no diagnosis.
struct KernelAbort {
  bool is_assertion;
};

void run_grid(const Launch& launch, const Operation& operation);

}  // namespace devsel::sim
