#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <devsel/core/config.hpp>
#include <devsel/core/printable.hpp>

namespace devsel {

/// The program that started this process as part of a distributed job, and this process's rank.
struct Launcher : detail::Printable {
  std::string_view name;  ///< "torchrun", "mpirun", "mpiexec" or "srun".
  int rank = 0;
  int world_size = 1;
  int local_rank = 0;  ///< The rank among the job's processes on this machine.

  std::string str() const;
};

/// Reads the environment variables that torchrun, mpirun, mpiexec or srun sets. Empty if none of
/// them started this process.
std::optional<Launcher> launcher();

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/runtime/selection/launcher-inl.hpp>
#endif
