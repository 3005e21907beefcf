// What concerns a whole process: loading libraries, printing, forking and exiting.

#include <cublas_v2.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "tests/device/kernels.hpp"
#include "tests/resources.hpp"
#include "tests/scenarios/scenario.hpp"

namespace devsel::sim::test {
namespace {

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
