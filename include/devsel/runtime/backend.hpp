#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include <devsel/core/config.hpp>
#include <devsel/core/device.hpp>
#include <devsel/runtime/providers.hpp>
#include <devsel/runtime/selection/status.hpp>

// cudaStream_t and cudaEvent_t point to these, so handles keep their types with no CUDA header.
struct CUstream_st;     // NOLINT(readability-identifier-naming)
struct CUgraphExec_st;  // NOLINT(readability-identifier-naming)
struct CUevent_st;      // NOLINT(readability-identifier-naming)

namespace devsel::detail {

class Gpu;

/// A CUDA stream and the GPU it belongs to. A null handle is that GPU's default stream.
struct NativeStream {
  int device;
  CUstream_st* handle;
};

struct NativeEvent {
  int device = 0;
  CUevent_st* handle = nullptr;
};

struct NativeGraph {
  int device = 0;
  CUgraphExec_st* handle = nullptr;
};

/// A copy of contiguous bytes with a GPU at one end or both.
struct ByteCopy {
  void* to;
  Device to_device;
  const void* from;
  Device from_device;
  std::size_t bytes;
};

/// How many GPUs there are, and if none, why.
struct DeviceCount {
  int count = 0;
  cuda::Status status;
};

/// A thread's current GPU and CUDA context, saved so that they can be restored.
struct DeviceContext {
  int device = 0;
  void* own_context = nullptr;  ///< A context that the caller made with the driver API, or null.
};

/// The result of loading a library at run time. Either `path` or `failure` is empty.
struct LibraryStatus {
  std::string path{};
  std::string failure{};  ///< As in "could not be loaded (...)".
};

/// Everything that devsel needs from the CUDA runtime, apart from launching kernels. Each call is
/// told which GPU to use, and leaves the thread's current GPU unchanged. Failures throw
/// DeviceError.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual DeviceCount count_devices() = 0;
  /// Tests that the GPU works, by running a small kernel on it and checking the result.
  virtual cuda::Status probe(int device) = 0;
  virtual cuda::DeviceProperties properties(int device) = 0;
  virtual cuda::Version driver_version() = 0;
  virtual cuda::Version runtime_version() = 0;
  /// Loads a library and starts it on the GPU, if that has not been done.
  virtual LibraryStatus library_status(Provider library, Gpu& gpu) = 0;
  virtual std::optional<int> utilization(int device) = 0;

  virtual DeviceContext current_device_context() = 0;
  virtual void set_device(int device) = 0;
  /// Unlike set_device, it creates no context on a GPU that has none.
  virtual void restore_device_context(DeviceContext place) = 0;
  virtual void synchronize_device(int device) = 0;

  /// allocate and allocate_pinned return null when memory has run out.
  virtual void* allocate(int device, std::size_t bytes) = 0;
  virtual void deallocate(int device, void* memory) = 0;
  virtual void* allocate_pinned(int device, std::size_t bytes) = 0;
  virtual void deallocate_pinned(int device, void* memory) = 0;
  virtual cuda::MemoryInfo memory_info(int device) = 0;
  virtual void copy(const ByteCopy& copy, NativeStream stream) = 0;

  virtual NativeStream create_stream(int device) = 0;
  virtual bool query(NativeStream stream) = 0;
  virtual void synchronize(NativeStream stream) = 0;
  virtual void wait(NativeStream stream, NativeEvent event) = 0;

  virtual NativeEvent create_event(int device, bool timed) = 0;
  virtual void destroy(NativeEvent event) = 0;
  virtual void record(NativeEvent event, NativeStream stream) = 0;
  virtual bool query(NativeEvent event) = 0;
  virtual void synchronize(NativeEvent event) = 0;
  virtual double elapsed_milliseconds(NativeEvent start, NativeEvent end) = 0;

  /// A graph of the work that `queue` puts on the stream that it is given. None of it runs.
  virtual NativeGraph capture(int device, const std::function<void(CUstream_st*)>& queue) = 0;
  virtual void launch(NativeGraph graph, NativeStream stream) = 0;
  virtual void destroy(NativeGraph graph) = 0;
};

/// Creates the CUDA backend; null in a program built without CUDA. Each file that includes a public
/// header sets it before that file's own globals are constructed. The backend cannot register
/// itself, since the linker would drop it from a static library.
DEVSEL_SINGLETON inline Backend* (*backend_factory)() = nullptr;

}  // namespace devsel::detail
