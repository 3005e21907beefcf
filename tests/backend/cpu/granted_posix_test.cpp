#include <devsel/backend/cpu/threads/granted.hpp>

#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include "support/catch.hpp"
#include "support/cpu_fixtures.hpp"

namespace devsel::test::cpu_granted {

using detail::cpu::available_cpus;
using detail::cpu::cgroup_cpus;
using detail::cpu::CpuLimit;

/// A temporary folder that stands in for /.
class FakeRoot {
 public:
  FakeRoot() { REQUIRE(mkdtemp(path_.data()) != nullptr); }
  FakeRoot(const FakeRoot&) = delete;
  FakeRoot& operator=(const FakeRoot&) = delete;
  ~FakeRoot() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }

  void write(const std::string& name, const std::string& text) const {
    const std::filesystem::path file = path_ + name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream{file} << text << '\n';
  }

  void write_v1_quota(const std::string& group, const std::string& quota) const {
    write("/sys/fs/cgroup/cpu" + group + "/cpu.cfs_quota_us", quota);
    write("/sys/fs/cgroup/cpu" + group + "/cpu.cfs_period_us", "50000");
  }

  /// Our parent is `timeout`, under a script that is bound to one CPU, under mpirun.
  void write_launcher(const std::string& cpu_list) const {
    write("/proc/self/status", "Name:\tapp\nPPid:\t30");
    write("/proc/30/status", "Name:\ttimeout\nPPid:\t20\nCpus_allowed_list:\t0");
    write("/proc/20/status", "Name:\tsh\nPPid:\t10\nCpus_allowed_list:\t0");
    for (const char* wrapper : {"/proc/30/environ", "/proc/20/environ"}) {
      write(wrapper, "PADDING=" + std::string(20000, 'x') + '\0' + "OMPI_COMM_WORLD_LOCAL_SIZE=4");
    }
    write("/proc/10/environ", "HOME=/");
    write("/proc/10/status", "Cpus_allowed:\tff\nCpus_allowed_list:\t" + cpu_list);
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "devsel-cgroup-XXXXXX";
};

TEST_CASE("a cgroup v2 quota is rounded up to whole CPUs", "[cpu][threads]") {
  const FakeRoot root;
  root.write("/proc/self/cgroup", "0::/");
  const auto cpus_for = [&](const std::string& text) {
    root.write("/sys/fs/cgroup/cpu.max", text);
    return cgroup_cpus(root.path());
  };

  CHECK(cpus_for("400000 100000") == 4);
  CHECK(cpus_for("250000 100000") == 3);
  CHECK(cpus_for("1000 100000") == 1);
  for (const char* text :
       {"max 100000", "", "nonsense", "100000", "100000 0", "9223372036854775807 1"}) {
    CAPTURE(text);
    CHECK(cpus_for(text) == CpuLimit::none);
  }
}

TEST_CASE("the tightest quota among a cgroup's ancestors applies", "[cpu][threads]") {
  const FakeRoot root;
  root.write("/proc/self/cgroup", "0::/pods/job:7/step");
  root.write("/sys/fs/cgroup/pods/job:7/step/cpu.max", "max 100000");
  root.write("/sys/fs/cgroup/pods/job:7/cpu.max", "600000 100000");
  root.write("/sys/fs/cgroup/pods/other/cpu.max", "100000 100000");
  root.write("/sys/fs/cgroup/pods/cpu.max", "800000 100000");
  CHECK(cgroup_cpus(root.path()) == 6);

  root.write("/sys/fs/cgroup/pods/cpu.max", "500000 100000");
  CHECK(cgroup_cpus(root.path()) == 5);
}

TEST_CASE("a cgroup v1 quota is read from the cpu controller's group", "[cpu][threads]") {
  const FakeRoot root;
  root.write("/proc/self/cgroup", "5:cpuset:/other\n4:cpuacct,cpu:/job/step\n0::/");
  root.write_v1_quota("/other", "50000");
  root.write_v1_quota("/job/step", "-1");
  CHECK(cgroup_cpus(root.path()) == CpuLimit::none);

  root.write_v1_quota("/job", "150000");
  CHECK(cgroup_cpus(root.path()) == 3);
}

TEST_CASE("a container that is told the host's cgroup path finds its quota", "[cpu][threads]") {
  const FakeRoot root;
  root.write("/proc/self/cgroup", "4:cpu,cpuacct:/docker/0123abcd");
  root.write_v1_quota("", "100000");
  CHECK(cgroup_cpus(root.path()) == 2);
}

TEST_CASE("without cgroups there is no quota", "[cpu][threads]") {
  const FakeRoot root;
  CHECK(cgroup_cpus(root.path()) == CpuLimit::none);
}

TEST_CASE("the CPUs granted are the least of affinity, quota and Slurm", "[cpu][threads]") {
  const FakeRoot root;
  const Variable no_slurm{"SLURM_CPUS_PER_TASK", nullptr};
#ifdef __linux__
  cpu_set_t allowed;
  REQUIRE(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
  const int all = CPU_COUNT(&allowed);
#else
  const auto all = sysconf(_SC_NPROCESSORS_ONLN);
#endif
  CHECK(available_cpus(root.path()) == all);

#ifdef __linux__
  SECTION("affinity") {
    int granted = 0;
    std::thread{[&] {
      cpu_set_t one{};
      CPU_SET(static_cast<unsigned>(sched_getcpu()), &one);
      if (sched_setaffinity(0, sizeof one, &one) == 0) granted = available_cpus(root.path());
    }}.join();
    CHECK(granted == 1);
  }
#endif

  SECTION("quota") {
    root.write("/proc/self/cgroup", "0::/");
    root.write("/sys/fs/cgroup/cpu.max", "100000 100000");
    CHECK(available_cpus(root.path()) == 1);
  }

  SECTION("ranks under mpirun") {
    const std::string ranks = GENERATE("OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS");
    const Variable crowd{ranks.c_str(), "100000"};
    CHECK(available_cpus(root.path()) == 1);

    root.write("/proc/self/cgroup", "0::/");
    root.write("/sys/fs/cgroup/cpu.max", "300000 100000");
    const Variable two{ranks.c_str(), "2"};
    CHECK(available_cpus(root.path()) == 1);
    root.write("/sys/fs/cgroup/cpu.max", "1700000 100000");
    root.write_launcher("0-63");
    CHECK(available_cpus(root.path(), 64) == 8);
  }

  SECTION("Slurm") {
    const Variable one{"SLURM_CPUS_PER_TASK", "1"};
    CHECK(available_cpus(root.path()) == 1);
    const Variable more_than_there_are{"SLURM_CPUS_PER_TASK", "100000"};
    CHECK(available_cpus(root.path()) == all);
  }
}

TEST_CASE("ranks divide the CPUs that mpirun was given", "[cpu][threads]") {
  const Variable no_slurm{"SLURM_CPUS_PER_TASK", nullptr};
  const Variable ranks{"OMPI_COMM_WORLD_LOCAL_SIZE", "4"};
  const FakeRoot root;
  root.write_launcher("0-5,8,10,32-39");

  CHECK(available_cpus(root.path(), 16) == 4);  // All four ranks have the same 16.
  CHECK(available_cpus(root.path(), 8) == 4);   // Two are bound to each socket.
  CHECK(available_cpus(root.path(), 4) == 4);   // Each has four of its own.
  CHECK(available_cpus(root.path(), 1) == 1);   // Each is bound to a core.
}

}  // namespace devsel::test::cpu_granted
