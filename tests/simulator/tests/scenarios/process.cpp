// What concerns a whole process: loading device code and libraries, printing, forking and exiting.

#include <cublas_v2.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "tests/device/kernels.hpp"
#include "tests/resources.hpp"
#include "tests/scenarios/scenario.hpp"

extern "C" {
void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFunction(void** handle, const char* host_function, char* device_function,
                            const char* symbol, int thread_limit, uint3* thread, uint3* block,
                            dim3* block_size, dim3* grid_size, int* warp_size);
}

namespace devsel::sim::test {
namespace {

/// A fatbin with one entry, which can hold what nvcc would refuse to compile.
struct HandmadeFatbin {
  std::uint32_t magic = 0xBA55ED50;
  std::uint16_t version = 1;
  std::uint16_t header_size = 16;
  std::uint64_t entries_size = 32 + sizeof ptx;

  std::uint32_t kind = 1;
  std::uint32_t entry_header_size = 32;
  std::uint64_t payload_size = sizeof ptx;
  std::uint32_t compressed_size = 0;
  std::uint32_t unused[2] = {};
  std::uint32_t architecture = 75;
  char ptx[256] = {};
};

bool run_handmade(const char* instruction, HandmadeFatbin fatbin = {}) {
  std::snprintf(fatbin.ptx, sizeof fatbin.ptx, ".entry handmade() { .reg .b32 %%r<2>; %s; ret; }",
                instruction);
  struct {
    std::uint32_t magic, version;
    const void* data;
  } wrapper = {0x466243B1, 1, &fatbin};

  static const char host_function = 0;
  __cudaRegisterFunction(__cudaRegisterFatBinary(&wrapper), &host_function, nullptr, "handmade", -1,
                         nullptr, nullptr, nullptr, nullptr, nullptr);
  check(cudaLaunchKernel(&host_function, 1, 1, nullptr, 0, nullptr));
  return cudaDeviceSynchronize() == cudaSuccess;
}

constexpr const char* harmless = "add.s32 %r0, %r1, 1";

bool unknown_opcode(bool buggy) { return run_handmade(buggy ? "frob.b32 %r0, %r1" : harmless); }

bool unknown_modifier(bool buggy) {
  return run_handmade(buggy ? "add.sat.s32 %r0, %r1, 1" : harmless);
}

bool compressed_fatbin(bool buggy) {
  return run_handmade(harmless, {.compressed_size = buggy ? 100U : 0U});
}

bool fatbin_without_ptx(bool buggy) { return run_handmade(harmless, {.kind = buggy ? 2U : 1U}); }

bool unawaited_bug(bool buggy) {
  void* data = nullptr;
  check(cudaMalloc(&data, sizeof(int)));
  launch(fill, {1, 2}, static_cast<int*>(data), buggy ? 2 : 1, 0);
  return true;
}

bool device_assertion(bool buggy) {
  launch(assert_positive, {}, buggy ? 0 : 1);
  return cudaDeviceSynchronize() == cudaSuccess;
}

bool print(bool /*buggy*/) {
  launch(print_values, {1, 2}, -7, 2.5);
  return cudaDeviceSynchronize() == cudaSuccess;
}

/// What cudaGetDeviceCount gives in a child forked now.
int error_in_child() {
  const pid_t child = fork();
  int count = 0;
  if (child == 0) std::_Exit(cudaGetDeviceCount(&count));

  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

bool fork_children(bool /*buggy*/) {
  const int before = error_in_child();
  int count = 0;
  check(cudaGetDeviceCount(&count));
  return before == cudaSuccess && error_in_child() == cudaErrorInitializationError;
}

bool call_during_exit(bool /*buggy*/) {
  std::atexit([] { std::printf("early handler: %d\n", cudaFree(nullptr)); });
  check(cudaFree(nullptr));
  std::atexit([] { std::printf("late handler: %d\n", cudaFree(nullptr)); });
  return true;
}

bool load_libraries(bool /*buggy*/) {
  const std::string cublas = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
  for (const char* name : {cublas.c_str(), "libnvidia-ml.so.1"}) {
    std::printf("%s %s\n", dlopen(name, RTLD_NOW) != nullptr ? "loaded" : "missing", name);
  }
  return true;
}

bool list_devices(bool /*buggy*/) {
  int count = 0;
  check(cudaGetDeviceCount(&count));
  for (int device = 0; device < count; ++device) {
    char bus_id[16];
    check(cudaDeviceGetPCIBusId(bus_id, sizeof bus_id, device));
    std::puts(bus_id);
  }
  return true;
}

}  // namespace

Scenarios process_scenarios() {
  return {
      {"unknown_opcode", unknown_opcode},
      {"unknown_modifier", unknown_modifier},
      {"compressed_fatbin", compressed_fatbin},
      {"fatbin_without_ptx", fatbin_without_ptx},
      {"unawaited_bug", unawaited_bug},
      {"device_assertion", device_assertion},
      {"print", print},
      {"fork_children", fork_children},
      {"call_during_exit", call_during_exit},
      {"load_libraries", load_libraries},
      {"list_devices", list_devices},
  };
}

}  // namespace devsel::sim::test
