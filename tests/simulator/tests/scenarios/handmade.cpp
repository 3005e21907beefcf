// Kernels written directly in PTX, for what nvcc would refuse, or emits only with other flags.

#include <cstdint>
#include <cstdio>
#include <string>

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

/// A fatbin with one entry.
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
  char ptx[512] = {};
};

/// Runs one block, which has the registers %r0, %r1 and %p. False if it traps.
bool run_handmade(const std::string& code, unsigned threads = 1, HandmadeFatbin fatbin = {}) {
  std::snprintf(fatbin.ptx, sizeof fatbin.ptx,
                ".entry handmade() { .reg .b32 %%r<2>; .reg .pred %%p; %s; ret; }", code.c_str());
  struct {
    std::uint32_t magic, version;
    const void* data;
  } wrapper = {0x466243B1, 1, &fatbin};

  static const char host_function = 0;
  __cudaRegisterFunction(__cudaRegisterFatBinary(&wrapper), &host_function, nullptr, "handmade", -1,
                         nullptr, nullptr, nullptr, nullptr, nullptr);
  check(cudaLaunchKernel(&host_function, 1, threads, nullptr, 0, nullptr));
  return cudaDeviceSynchronize() == cudaSuccess;
}

constexpr const char* harmless = "add.s32 %r0, %r1, 1";

bool unknown_opcode(bool buggy) { return run_handmade(buggy ? "frob.b32 %r0, %r1" : harmless); }

bool unknown_modifier(bool buggy) {
  return run_handmade(buggy ? "add.sat.s32 %r0, %r1, 1" : harmless);
}

bool compressed_fatbin(bool buggy) {
  return run_handmade(harmless, 1, {.compressed_size = buggy ? 100U : 0U});
}

bool fatbin_without_ptx(bool buggy) { return run_handmade(harmless, 1, {.kind = buggy ? 2U : 1U}); }

bool trap(bool buggy) { return run_handmade(buggy ? "trap" : harmless); }

bool mask_omits_caller(bool buggy) {
  return run_handmade(buggy ? "bar.warp.sync 2" : "bar.warp.sync 1");
}

bool mismatched_shuffles(bool buggy) {
  const std::string mode = buggy ? "down" : "up";
  return run_handmade(
      "setp.eq.u32 %p, %tid.x, 0; @%p shfl.sync.up.b32 %r0, %r1, 1, 0, 3;"
      "@!%p shfl.sync." +
          mode + ".b32 %r0, %r1, 1, 0, 3",
      2);
}

// The last warp runs last, so its own reads are the most recent ones.
bool last_warp_overwrites(bool buggy) {
  const std::string barrier = buggy ? "" : "bar.sync 0;";
  return run_handmade(".shared .b32 word; ld.shared.b32 %r0, [word];" + barrier +
                          "setp.eq.u32 %p, %tid.x, 63; @%p st.shared.b32 [word], 1",
                      64);
}

// 2^-20 is a subnormal half, and 2^-149 a subnormal float that would otherwise round up.
bool flushing_conversions(bool /*buggy*/) {
  return run_handmade(
      ".reg .b16 h; cvt.rn.ftz.f16.f32 h, 0f35800000; setp.ne.b16 %p, h, 16; @%p trap;"
      "cvt.rpi.ftz.s32.f32 %r0, 0f00000001; setp.ne.b32 %p, %r0, 0; @%p trap;"
      "cvt.rn.ftz.f32.f64 %r0, 0d3730000000000000; setp.ne.b32 %p, %r0, 0; @%p trap");
}

// The source is null, so reading it is diagnosed.
bool ignored_source(bool buggy) {
  const std::string ignore = buggy ? "0" : "1";
  return run_handmade(".shared .b32 word; setp.ne.u32 %p, " + ignore + ", 0;" +
                      "cp.async.ca.shared.global [word], [0], 4, %p; cp.async.wait_all;"
                      "ld.shared.b32 %r0, [word]; setp.ne.b32 %p, %r0, 0; @%p trap");
}

}  // namespace

Scenarios handmade_kernels() {
  return {
      {"unknown_opcode", unknown_opcode},
      {"unknown_modifier", unknown_modifier},
      {"compressed_fatbin", compressed_fatbin},
      {"fatbin_without_ptx", fatbin_without_ptx},
      {"trap", trap},
      {"mask_omits_caller", mask_omits_caller},
      {"mismatched_shuffles", mismatched_shuffles},
      {"last_warp_overwrites", last_warp_overwrites},
      {"ignored_source", ignored_source},
      {"flushing_conversions", flushing_conversions},
  };
}

}  // namespace devsel::sim::test
