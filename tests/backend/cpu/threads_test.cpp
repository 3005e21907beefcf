#include <devsel/backend/cpu/threads/threads.hpp>

#include <string>

#include <devsel/backend/cpu/threads/granted.hpp>

#include "support/catch.hpp"
#include "support/cpu_fixtures.hpp"

namespace devsel::test::cpu_threads {

using detail::cpu::available_cpus;
using detail::cpu::default_thread_count;

TEST_CASE("OMP_NUM_THREADS can only lower the default number of threads", "[cpu][threads]") {
  const Variable no_override{"DEVSEL_NUM_THREADS", nullptr};
  const auto count_for = [](const char* value) {
    const Variable variable{"OMP_NUM_THREADS", value};
    return default_thread_count();
  };

  CHECK(count_for("1") == 1);
  CHECK(count_for("1,4") == 1);
  for (const char* ignored : {"4000", "0", "many", ""})
    CHECK(count_for(ignored) == available_cpus());
}

TEST_CASE("DEVSEL_NUM_THREADS overrides every other limit", "[cpu][threads]") {
  const Variable slurm{"SLURM_CPUS_PER_TASK", "1"};
  const Variable openmp{"OMP_NUM_THREADS", "1"};
  const Variable request{"DEVSEL_NUM_THREADS", "37"};

  const ThreadCount restore{1};
  detail::cpu::thread_count = 0;
  CHECK(get_num_threads() == 37);
}

TEST_CASE("a bad number of threads is refused, and says where it came from", "[cpu][threads]") {
  for (const std::string value : {"0", "-2", "two", "2.5", "99999999999"}) {
    const Variable request{"DEVSEL_NUM_THREADS", value.c_str()};
    CHECK_ERROR(
        Error,
        "DEVSEL_NUM_THREADS: expected a number of threads from 1 to 4096, got \"" + value + '"',
        default_thread_count());
  }

  const ThreadCount threads{3};
  CHECK_ERROR(Error, "set_num_threads: expected", set_num_threads(0));
  CHECK_ERROR(Error, "got \"4097\"", set_num_threads(4097));
  CHECK(get_num_threads() == 3);
}

}  // namespace devsel::test::cpu_threads
