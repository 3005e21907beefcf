#pragma once

// How many CPUs this process may really use. A container or a batch job sees all of the host's,
// and a thread for each of those would spend most of its time throttled.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include <devsel/backend/cpu/threads/fields.hpp>
#include <devsel/core/byte_size.hpp>
#include <devsel/core/config.hpp>
#include <devsel/core/environment.hpp>
#include <devsel/platform/processor.hpp>

namespace devsel::detail::cpu {

/// The smallest of several limits on a number of CPUs, any of which may be absent.
class CpuLimit {
 public:
  static constexpr int none = INT32_MAX;

  /// Ignores a count that is not positive, which is how most sources say "no limit".
  void lower_to(std::int64_t cpus) {
    if (cpus > 0 && cpus < cpus_) cpus_ = static_cast<int>(cpus);
  }

  int cpus() const { return cpus_; }

 private:
  int cpus_ = none;
};

/// The integer in `text`, or 0 for anything else.
inline std::int64_t integer_or_zero(std::string_view text) {
  return parse_integer(trim(text)).value_or(0);
}

/// A quota of CPU time per period as whole CPUs, rounded up; 0 for "max", -1 or no text.
inline std::int64_t quota_cpus(std::string_view quota_text, std::string_view period_text) {
  const std::int64_t quota = integer_or_zero(quota_text);
  const std::int64_t period = integer_or_zero(period_text);
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
}

inline std::int64_t cgroup_v1_cpus(const std::string& folder) {
  return quota_cpus(platform::read_system_file(folder + "/cpu.cfs_quota_us"),
                    platform::read_system_file(folder + "/cpu.cfs_period_us"));
}

inline std::int64_t cgroup_v2_cpus(const std::string& folder) {
  const std::string text = platform::read_system_file(folder + "/cpu.max");
  std::string_view period = text;
  const std::string_view quota = take_until(' ', period);
  return quota_cpus(quota, period);
}

constexpr bool has_cpu_controller(std::string_view controllers) {
  while (!controllers.empty()) {
    if (take_until(',', controllers) == "cpu") return true;
  }
  return false;
}

/// The tightest quota on this process's cgroup and its ancestors, or `CpuLimit::none`.
/// `root` is the folder that holds proc/ and sys/.
DEVSEL_COLD inline int cgroup_cpus(const std::string& root) {
  const std::string memberships = platform::read_system_file(root + "/proc/self/cgroup");

  CpuLimit limit;
  for (std::string_view lines = memberships; !lines.empty();) {
    std::string_view path = take_until('\n', lines);  // Each line is "id:controllers:path".
    take_until(':', path);
    const std::string_view controllers = take_until(':', path);
    const bool is_v2 = controllers.empty();
    if (!is_v2 && !has_cpu_controller(controllers)) continue;

    // A container may see the host's cgroup path while its own group is mounted at the root. The
    // folders in between are then missing, and the last iteration finds the quota.
    while (true) {
      std::string folder = root + (is_v2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
      folder.append(path);
      limit.lower_to(is_v2 ? cgroup_v2_cpus(folder) : cgroup_v1_cpus(folder));

      if (!path.starts_with('/')) break;
      path = path.substr(0, path.rfind('/'));
    }
  }
  return limit.cpus();
}

/// Open MPI's and MPICH's names for the number of ranks on this machine.
inline constexpr const char* local_rank_counts[] = {"OMPI_COMM_WORLD_LOCAL_SIZE",
                                                    "MPI_LOCALNRANKS"};

/// A field of a process's status file; empty if there is none.
inline std::string process_status(const std::string& root, const std::string& process,
                                  std::string_view name) {
  const std::string status = platform::read_system_file(root + "/proc/" + process + "/status");
  for (std::string_view lines = status; !lines.empty();) {
    std::string_view line = take_until('\n', lines);
    if (take_until(':', line) == name) return std::string{trim(line)};
  }
  return {};
}

/// Whether mpirun started this process, or one of its ancestors, as a rank.
inline bool runs_under_mpirun(const std::string& root, const std::string& process) {
  const std::string variables =
      platform::read_system_file(root + "/proc/" + process + "/environ", mib);
  return std::ranges::any_of(local_rank_counts, [&](const char* name) {
    return variables.find(std::string{name} + "=") != std::string::npos;
  });
}

/// The number of CPUs that mpirun could divide among its ranks, or 0 if that is unknown.
DEVSEL_COLD inline std::int64_t launcher_cpus(const std::string& root) {
  // The rank may be a script that started this process, so go up through the parents to mpirun.
  std::string launcher = process_status(root, "self", "PPid");
  while (runs_under_mpirun(root, launcher)) launcher = process_status(root, launcher, "PPid");
  const std::string list = process_status(root, launcher, "Cpus_allowed_list");

  std::int64_t cpus = 0;
  for (std::string_view ranges = list; !ranges.empty();) {  // As in "0-3,8".
    std::string_view last = take_until(',', ranges);
    const std::int64_t first = integer_or_zero(take_until('-', last));
    cpus += last.empty() ? 1 : integer_or_zero(last) - first + 1;
  }
  return cpus;
}

/// How many ranks mpirun has started on this machine; 1 without it.
inline std::int64_t local_mpi_ranks() {
  for (const char* name : local_rank_counts) {
    if (const std::int64_t ranks = integer_or_zero(environment(name)); ranks > 0) return ranks;
  }
  return 1;
}

/// The CPUs that this process may use: the minimum of its affinity mask, its cgroup quota, Slurm's
/// allocation and its share under mpirun.
DEVSEL_COLD inline int available_cpus(const std::string& root = {},
                                      std::int64_t own_cpus = platform::affinity_cpus()) {
  const std::int64_t ranks = local_mpi_ranks();
  const auto share_of = [ranks](std::int64_t cpus) {
    return std::max<std::int64_t>(cpus / ranks, 1);
  };

  CpuLimit limit;
  limit.lower_to(own_cpus);
  limit.lower_to(share_of(cgroup_cpus(root)));
  limit.lower_to(integer_or_zero(environment("SLURM_CPUS_PER_TASK")));
  if (ranks > 1) {
    // Ranks may have their own CPUs or all share the same ones, and unlike torchrun, mpirun does
    // not set OMP_NUM_THREADS. If the launcher has fewer CPUs than this rank, its mask does not
    // show what the ranks share, so divide the whole machine.
    const std::int64_t shared = launcher_cpus(root);
    limit.lower_to(share_of(shared >= own_cpus ? shared : platform::online_cpus()));
  }
  return limit.cpus();
}

}  // namespace devsel::detail::cpu
