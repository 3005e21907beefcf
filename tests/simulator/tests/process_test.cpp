// Tests that watch another process: diagnoses, the environment, and the `run` script.

#include <sys/wait.h>

#include <cstdio>
#include <string>

#include "control.hpp"
#include "support/catch.hpp"
#include "tests/scenarios/scenario.hpp"

namespace devsel::sim::test {
namespace {

using devsel::test::check_contains;
using devsel::test::contains;

struct Outcome {
  int status;
  std::string output;
};

Outcome shell(const std::string& command) {
  // NOLINTNEXTLINE(bugprone-command-processor): the commands are the tests' own.
  FILE* pipe = popen((command + " 2>&1").c_str(), "r");
  REQUIRE(pipe != nullptr);

  std::string output;
  for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) output += static_cast<char>(c);
  const int status = pclose(pipe);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, output};
}

std::string program(const std::string& name) { return "'" DEVSEL_SIM_PROGRAMS "/" + name + "' "; }

Outcome scenario(const std::string& arguments, const std::string& environment = "") {
  return shell(environment + " " + program("devsel_sim_scenario") + arguments);
}

Outcome through_script(const std::string& command, const std::string& environment = "") {
  return shell(environment + " '" DEVSEL_SIM_RUN "' '" DEVSEL_SIM_LIBRARIES "' " + command);
}

struct Bug {
  std::string name;
  std::string symptom;
  int status = diagnosis_exit_status;
};

void check_exposed(const Bug& bug, const std::string& environment) {
  INFO(environment << " " << bug.name);
  const Outcome buggy = scenario(bug.name + " buggy", environment);
  CHECK(buggy.status == bug.status);
  check_contains(buggy.output, bug.symptom);

  const Outcome repaired = scenario(bug.name, environment);
  CHECK(repaired.status == 0);
  CHECK(repaired.output.empty());
}

TEST_CASE("each planted bug is exposed and its repaired twin passes") {
  const Bug bugs[] = {
      {"missing_stream_wait", "race between streams"},
      {"null_stream_upload", "also written by an upload on the legacy stream"},
      {"pinned_source_rewritten", "pinned source rewritten: the host changed offset 20"},
      {"pinned_source_freed", "use after free"},
      {"block_reused_across_streams", "also read by kernel devsel::sim::test::add_one"},
      {"download_read_early", "wrong answer", wrong_answer_status},
      {"host_dereference", "host dereference of a device pointer"},
      {"host_pointer_in_kernel", "host or wild pointer"},
      {"foreign_pointer_in_kernel", "another device's pointer"},
      {"wrong_current_device", "cudaErrorInvalidResourceHandle", wrong_answer_status},
      {"out_of_bounds", "out of bounds: 4 bytes at offset 256"},
      {"use_after_free", "use after free"},
      {"uninitialised_read", "uninitialised read: 4 bytes at offset 252"},
      {"misaligned_vector_load", "misaligned address: a 16-byte access"},
      {"missing_syncthreads", "no __syncthreads"},
      {"wrong_shuffle_mask", "wrong warp mask"},
      {"last_warp_overwrites", "and 63 use offset 0 with no __syncthreads"},
      {"mask_omits_caller", "lane 0 is not in its own mask 0x2"},
      {"mismatched_shuffles", "0x3 names lanes that never arrive"},
      {"empty_grid", "cudaErrorInvalidConfiguration", wrong_answer_status},
  };
  for (const Bug& bug : bugs) check_exposed(bug, "DEVSEL_SIM_ONE_LANE=0");
}

TEST_CASE("a missing __syncwarp is exposed only when lanes run one at a time") {
  check_exposed({"missing_syncwarp", "no __syncwarp"}, "DEVSEL_SIM_ONE_LANE=1");
  CHECK(scenario("missing_syncwarp buggy", "DEVSEL_SIM_ONE_LANE=0").status == 0);
}

TEST_CASE("with the check off a kernel reads fresh memory") {
  CHECK(scenario("uninitialised_read buggy", "DEVSEL_SIM_CHECK_UNINITIALISED=0").status ==
        wrong_answer_status);
}

TEST_CASE("a conversion flushes subnormals only in single precision") {
  CHECK(scenario("flushing_conversions").status == 0);
}

TEST_CASE("an asynchronous copy reads its source unless its predicate says not to") {
  check_exposed({"ignored_source", "host or wild pointer: 0x0"}, "");
}

TEST_CASE("a diagnosis names the kernel, the stream and the thread") {
  const std::string output = scenario("missing_stream_wait buggy").output;
  check_contains(output, "in kernel devsel::sim::test::add_one(int const*, int*, int) on stream 2");
  check_contains(output, "by kernel devsel::sim::test::fill(int*, int, int) on stream 1");
  check_contains(scenario("out_of_bounds buggy").output, "thread (64, 0, 0) of block (0, 0, 0)");
}

TEST_CASE("work that nobody waits for is still checked") {
  check_exposed({"unawaited_bug", "out of bounds"}, "");
}

TEST_CASE("whatever the simulator cannot load is named") {
  check_exposed({"unknown_opcode", "instruction `frob.b32`\n  in kernel handmade"}, "");
  check_exposed({"unknown_modifier", "modifier `.sat` in `add.sat.s32`"}, "");
  check_exposed({"compressed_fatbin", "--no-compress"}, "");
  check_exposed({"fatbin_without_ptx", "fatbin without PTX"}, "");
}

TEST_CASE("device code can print, assert and trap") {
  CHECK(scenario("print").output ==
        "thread 0:   -7 2.50 1099511627776 100%\nthread 1:   -7 2.50 1099511627776 100%\n");
  check_exposed({"device_assertion", "Assertion `value > 0` failed", wrong_answer_status}, "");
  check_exposed({"trap", "wrong answer", wrong_answer_status}, "");
}

TEST_CASE("a child can use CUDA only if it was forked before initialisation") {
  CHECK(scenario("fork_children").status == 0);
}

TEST_CASE("exit handlers registered before initialisation find the runtime unloading") {
  CHECK(scenario("call_during_exit").output == "late handler: 0\nearly handler: 4\n");
}

TEST_CASE("the environment chooses the devices") {
  const auto devices = [](const std::string& visible) {
    return scenario("list_devices", "DEVSEL_SIM_DEVICE_COUNT=4 CUDA_VISIBLE_DEVICES=" + visible)
        .output;
  };
  CHECK(devices("3,0") == "0000:13:00.0\n0000:10:00.0\n");
  CHECK(devices("1,7,2") == "0000:11:00.0\n");
  CHECK(devices("GPU-a2a2") == "0000:12:00.0\n");
  CHECK(devices("") == "cudaErrorNoDevice\n");

  check_contains(scenario("list_devices", "DEVSEL_SIM_DEVICE_COUNT=many").output,
                 "DEVSEL_SIM_DEVICE_COUNT cannot be \"many\"");
}

TEST_CASE("kernel coverage adds up across processes") {
  const std::string run = "DEVSEL_SIM_COVERAGE_DIR=$d " + program("devsel_sim_scenario");
  const Outcome unlaunched =
      shell("d=$(mktemp -d); " + run + "out_of_bounds; " + run + "missing_syncthreads; " +
            "grep -vxFf $d/launched.txt $d/registered.txt; rm -r $d");
  CHECK(contains(unlaunched.output, "devsel::sim::test::add_one(int const*, int*, int)\n"));
  CHECK_FALSE(contains(unlaunched.output, "::fill("));
  CHECK_FALSE(contains(unlaunched.output, "::reverse_64("));
}

TEST_CASE("the run script passes on arguments and the exit status") {
  const std::string command = program("devsel_sim_scenario") + "out_of_bounds";
  CHECK(through_script(command).status == 0);
  CHECK(through_script(command + " buggy").status == diagnosis_exit_status);
}

TEST_CASE("the run script can hide a library") {
  const std::string command = program("devsel_sim_scenario") + "load_libraries";
  const std::string no_cublas = through_script(command, "DEVSEL_SIM_HIDE=cublas").output;
  check_contains(no_cublas, "missing libcublas");
  check_contains(no_cublas, "loaded libnvidia-ml");

  const std::string no_nvml = through_script(command, "DEVSEL_SIM_HIDE=nvml").output;
  check_contains(no_nvml, "loaded libcublas");
  check_contains(no_nvml, "missing libnvidia-ml");
}

TEST_CASE("the run script refuses a program that would get around the simulator") {
  const auto check_refused = [](const std::string& command, std::string_view reason) {
    const Outcome outcome = through_script(command);
    CHECK(outcome.status == 2);
    check_contains(outcome.output, reason);
  };
  check_refused(program("devsel_sim_bypass_static"), "linked in statically");
  check_refused(program("devsel_sim_bypass_rpath"), "DT_RPATH");
  check_refused(program("devsel_sim_bypass_import"), "lacks: cudaGraphCreate");
  check_refused("true", "does not use the CUDA runtime");
  check_refused("./no-such-program", "cannot find");
}

}  // namespace
}  // namespace devsel::sim::test
