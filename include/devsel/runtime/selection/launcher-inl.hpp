#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <devsel/core/environment.hpp>
#include <devsel/core/error.hpp>
#include <devsel/core/printable.hpp>
#include <devsel/runtime/selection/launcher.hpp>

namespace devsel {

DEVSEL_INLINE std::string Launcher::str() const {
  return std::string{name} + ", rank " + std::to_string(rank) + " of " +
         std::to_string(world_size) + ", local rank " + std::to_string(local_rank);
}

namespace detail {

struct LauncherVariables {
  const char* launcher;
  const char* rank;
  const char* world_size;
  const char* local_rank;

  bool are_set() const {
    return !environment(rank).empty() && !environment(world_size).empty() &&
           !environment(local_rank).empty();
  }
};

/// The innermost launcher comes first: srun may start one torchrun on each node, whose workers
/// inherit the variables of both. A batch script has SLURM_PROCID and SLURM_NTASKS too, but only
/// srun sets SLURM_STEP_NUM_TASKS.
inline constexpr LauncherVariables known_launchers[] = {
    {"torchrun", "RANK", "WORLD_SIZE", "LOCAL_RANK"},
    {"mpirun", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"mpiexec", "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
    {"srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"}};

DEVSEL_COLD inline int launcher_number(const char* variable, int least, int most) {
  const std::string_view text = environment(variable);
  const std::optional<std::int64_t> number = parse_integer(text);
  if (number && *number >= least && *number <= most) return static_cast<int>(*number);

  throw Error(std::string{variable} + ": expected a number from " + std::to_string(least) + " to " +
              std::to_string(most) + ", got \"" + std::string{text} +
              "\"; unset it if no launcher started this process");
}

}  // namespace detail

DEVSEL_INLINE std::optional<Launcher> launcher() {
  for (const detail::LauncherVariables& variables : detail::known_launchers) {
    if (!variables.are_set()) continue;

    const int size = detail::launcher_number(variables.world_size, 1, INT32_MAX);
    const int rank = detail::launcher_number(variables.rank, 0, size - 1);
    const int local_rank = detail::launcher_number(variables.local_rank, 0, size - 1);
    return Launcher{{}, variables.launcher, rank, size, local_rank};
  }
  return std::nullopt;
}

}  // namespace devsel
