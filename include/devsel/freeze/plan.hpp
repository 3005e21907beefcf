#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <devsel/freeze/trace.hpp>

namespace devsel::detail::freezing {

struct PlannedStep {
  std::string name;
  std::string shapes;
  KernelCopy kernel;
  std::vector<BufferId> buffers;  ///< All that the kernel points into.
  std::vector<BufferId> may_overwrite =
      {};  ///< Operands whose place the result, its first buffer, may take.
};

/// A frozen model for one set of input shapes. It never changes, so threads may share it.
struct Plan {
  Device device;
  std::vector<Buffer> buffers;
  std::vector<std::optional<View>> inputs;
  std::vector<std::optional<View>> outputs;
  std::vector<PlannedStep> steps = {};

  std::map<BufferId, std::size_t> arena_offsets = {};  ///< Of the intermediate results.
  std::size_t arena_bytes = 0;

  // What the CPU's kernels need for themselves.
  std::size_t scratch_bytes = 0;
  std::size_t table_bytes = 0;
};

}  // namespace devsel::detail::freezing
