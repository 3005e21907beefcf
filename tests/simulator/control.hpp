#pragma once

// What a test can ask of the CUDA simulator. Link devsel_sim_cudart to use it.
// Nothing here counts as an API call, initialises the runtime or runs queued work.

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>

namespace devsel::sim {

/// The exit status of a process that the simulator stopped with a diagnosis.
inline constexpr int diagnosis_exit_status = 70;

/// The simulated machine. Each field starts from the environment variable of the same name, in
/// capitals after `DEVSEL_SIM_`: for example `DEVSEL_SIM_DEVICE_COUNT=4`.
struct Settings {
  int device_count = 2;                             ///< Before CUDA_VISIBLE_DEVICES; at most 16.
  std::size_t memory_bytes = std::size_t{4} << 30;  ///< Of each device.
  int driver_version = 0;       ///< As in 13000; 0 is no driver. Starts as the toolkit's version.
  int compute_capability = 90;  ///< Major * 10 + minor.
  bool peer_access = true;      ///< What cudaDeviceCanAccessPeer answers.
  bool cublas = true;           ///< If false, cublasCreate fails.
  bool cublas_lt = true;        ///< If false, cublasLtCreate fails.
  bool cudnn = true;            ///< If false, cudnnCreate fails.
  bool relu_keeps_nan = true;   ///< In cuBLASLt, whose manual does not say.
  bool nvml = true;             ///< If false, nvmlInit fails.
  int utilization = 37;         ///< The percentage that NVML reports.
  int not_ready_answers = 2;    ///< Queries of pending work answer "not ready" this many times.
  bool one_lane = false;        ///< Run a warp's lanes one at a time, not in lockstep.
  bool check_uninitialised = true;  ///< Stop a kernel that reads memory nothing has written.
  bool count_traffic = false;       ///< Fill in `Counters::traffic`, which slows kernels down.
};

Settings settings();

/// Takes effect at the next call, and reads CUDA_VISIBLE_DEVICES again.
void configure(const Settings& settings);

/// Changes one setting: `sim::configure(&sim::Settings::peer_access, false)`.
template <class T>
void configure(T Settings::* field, std::type_identity_t<T> value) {
  Settings changed = settings();
  changed.*field = value;
  configure(changed);
}

/// An error to return in place of doing a call's work. It is never sticky.
struct Fault {
  static constexpr int any_device = -1;
  static constexpr int always = -1;

  /// A function of the runtime or a library, without `_v2` or `_64`: "cudaMalloc", "cublasSgemm".
  /// Every kernel launch is "cudaLaunchKernel", and cudaMallocHost is "cudaHostAlloc".
  /// Empty matches every runtime and cuBLAS call except those that only report errors; a cuBLAS
  /// call matched in that way returns CUBLAS_STATUS_EXECUTION_FAILED.
  std::string call = {};
  int error = 999;          ///< Of the type that the function returns.
  int device = any_device;  ///< The device that the call names, or else the current one.
  int skip = 0;             ///< Matching calls that succeed first.
  int times = 1;            ///< Matching calls that fail, or `always`.
};

/// Injects a fault, into all threads, for as long as it lives.
///
///     const sim::Injection no_memory({.call = "cudaMalloc", .error = 2});
///     const sim::Injection third_call({.skip = 2});
class [[nodiscard]] Injection {
 public:
  explicit Injection(const Fault& fault);
  Injection(const Injection&) = delete;
  Injection& operator=(const Injection&) = delete;
  ~Injection();

  bool fired() const { return !failed_call().empty(); }

  /// The call that it last made fail; empty if none.
  std::string failed_call() const;

 private:
  int id_;
};

struct StreamId {
  int device = 0;
  std::uintptr_t handle = 0;  ///< The cudaStream_t; 0 for the legacy stream.

  auto operator<=>(const StreamId&) const = default;
};

/// Kernels' loads and stores in global memory. Atomics, `cp.async` and cuBLAS are left out.
struct Traffic {
  static constexpr std::int64_t sector_size = 32;

  std::int64_t bytes = 0;       ///< What the threads asked for.
  std::int64_t wide_bytes = 0;  ///< Those among them that moved 16 at a time.

  /// The size of the sectors that each of a warp's instructions touched. It equals `bytes` when
  /// every access is coalesced, and is 8 times that when each float lies in a sector of its own.
  std::int64_t sector_bytes = 0;
};

/// What the process has asked for since `reset_counters`. Work counts when it is queued.
struct Counters {
  std::int64_t api_calls = 0;  ///< Of the runtime and the libraries, failed ones included.
  std::map<std::string, std::int64_t, std::less<>> calls_by_name;  ///< Names as in `Fault`.

  std::int64_t launches = 0;  ///< Kernels; cuBLAS's work counts as `gemms`.
  std::int64_t gemms = 0;
  std::int64_t cudnn_calls = 0;     ///< Convolutions and attention.
  std::int64_t graph_launches = 0;  ///< A graph's kernels count only when they are captured.
  std::int64_t device_allocations = 0;
  std::int64_t device_frees = 0;
  std::int64_t pinned_allocations = 0;
  std::int64_t pinned_frees = 0;
  std::int64_t uploads = 0;
  std::int64_t downloads = 0;
  std::int64_t pageable_copies = 0;  ///< The uploads and downloads whose host side is not pinned.
  std::int64_t device_copies = 0;    ///< Within one device.
  std::int64_t peer_copies = 0;      ///< Between two devices.
  std::int64_t memsets = 0;
  std::int64_t event_records = 0;
  std::int64_t host_waits = 0;    ///< Synchronisations of any kind, blocking copies and cudaFree.
  std::int64_t device_waits = 0;  ///< The host waits for a whole device, cudaFree among them.
  std::int64_t contexts_created = 0;
  std::int64_t uses_of_own_contexts = 0;  ///< Calls that worked in an `OwnContext`.

  std::int64_t copied_bytes = 0;  ///< By copies of every kind.
  std::int64_t gemm_bytes = 0;    ///< The sizes of each product's two operands and its result.
  std::int64_t cudnn_bytes = 0;   ///< Likewise.
  Traffic traffic;                ///< Counted when a kernel runs, so synchronise first.

  std::set<StreamId> upload_streams;
  std::set<StreamId> kernel_streams;  ///< cuBLAS's included.

  std::int64_t calls(std::string_view name) const {
    const auto found = calls_by_name.find(name);
    return found == calls_by_name.end() ? 0 : found->second;
  }
};

Counters counters();
void reset_counters();

/// What exists at this moment. `reset_counters` does not change it.
struct Census {
  std::set<int> contexts;  ///< The devices that have one.
  std::int64_t device_allocations = 0;
  std::int64_t device_bytes = 0;
  std::int64_t pinned_allocations = 0;
  std::int64_t pinned_bytes = 0;
  std::int64_t streams = 0;  ///< Created by the program, so not the default ones.
  std::int64_t events = 0;
  std::int64_t queued_operations = 0;  ///< Kernels, copies and the like that have not yet run.
};

Census census();

/// A context other than the device's primary one, as `cuCtxCreate` makes. It starts out as this
/// thread's current context.
class OwnContext {
 public:
  explicit OwnContext(int device);
  OwnContext(const OwnContext&) = delete;
  OwnContext& operator=(const OwnContext&) = delete;
  ~OwnContext();

  bool is_current() const;

 private:
  std::unique_ptr<const struct Context> context_;
};

// Kernel coverage needs no call. With DEVSEL_SIM_COVERAGE_DIR naming a folder, each process appends
// demangled kernel names, one to a line, to `registered.txt` and `launched.txt` in it.

}  // namespace devsel::sim
