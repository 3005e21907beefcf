#pragma once

#include <cuda_runtime.h>
#include <cstddef>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include <devsel/backend/cuda/check.cuh>
#include <devsel/backend/cuda/current_device.cuh>
#include <devsel/backend/cuda/graphs.cuh>
#include <devsel/backend/cuda/libraries/cublas.cuh>
#include <devsel/backend/cuda/libraries/cublas_lt_api.cuh>
#include <devsel/backend/cuda/libraries/cudnn_api.cuh>
#include <devsel/backend/cuda/libraries/nvml.cuh>
#include <devsel/backend/cuda/libraries/optional_library.cuh>
#include <devsel/backend/cuda/probe.cuh>
#include <devsel/runtime/backend.hpp>
#include <devsel/runtime/selection/diagnosis.hpp>

namespace devsel::detail {

namespace gpu {

class CudaBackend final : public Backend {
 public:
  DeviceCount count_devices() override {
    int count = 0;  // cudaGetDeviceCount leaves the count unwritten on failure.
    cudaError_t error = clear_error(cudaGetDeviceCount(&count));
    if (error == cudaSuccess && count == 0) error = cudaErrorNoDevice;
    return error == cudaSuccess ? DeviceCount{count, {}}
                                : DeviceCount{0, diagnose(symptoms_of(error))};
  }

  cuda::Status probe(int device) override {
    int actual = 0;
    cudaError_t error = cudaGetDevice(&actual);
    const DeviceContext outer = gpu::current_device_context(actual);
    if (error == cudaSuccess) error = try_set_device(device);
    if (error == cudaSuccess) {
      error = run_probe();
      gpu::restore_device_context(outer, device);
    }
    if (clear_error(error) == cudaSuccess) return {};

    Symptoms symptoms = symptoms_of(error);
    symptoms.gpu = "cuda:" + std::to_string(device);
    best_effort([&] {
      const cuda::DeviceProperties card = properties(device);
      symptoms.gpu += " (" + card.name + ")";
      symptoms.architecture = std::to_string((card.major * 10) + card.minor);
    });
    return diagnose(symptoms);
  }

  cuda::DeviceProperties properties(int device) override {
    cudaDeviceProp card{};
    check(cudaGetDeviceProperties(&card, device), "cudaGetDeviceProperties");
    return {
        card.name,         card.major, card.minor, card.totalGlobalMem, card.multiProcessorCount,
        pci_bus_id(device)};
  }

  cuda::Version driver_version() override {
    int number = 0;
    return clear_error(cudaDriverGetVersion(&number)) == cudaSuccess ? decode(number)
                                                                     : cuda::Version{};
  }

  cuda::Version runtime_version() override { return decode(CUDART_VERSION); }
  LibraryStatus library_status(Provider library, Gpu& gpu) override {
    if (library == Provider::cublas) return Cublas::instance().status(gpu);
    if (library == Provider::cudnn) return OptionalLibrary<CudnnApi>::instance().status(gpu);
    return OptionalLibrary<CublasLtApi>::instance().status(gpu);
  }

  std::optional<int> utilization(int device) override {
    return Nvml::instance().utilization(pci_bus_id(device));
  }

  DeviceContext current_device_context() override {
    return gpu::current_device_context(actual_device());
  }
  void set_device(int device) override { gpu::set_device(device); }
  void restore_device_context(DeviceContext place) override {
    gpu::restore_device_context(place, actual_device());
  }

  void synchronize_device(int device) override {
    const OnDevice on_device{device};
    const auto lock = graphs_.between_captures();
    check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  }

  void* allocate(int device, std::size_t bytes) override {
    const OnDevice on_device{device};
    void* memory = nullptr;
    return check_allocated(cudaMalloc(&memory, bytes), "cudaMalloc") ? memory : nullptr;
  }

  void deallocate(int device, void* memory) override {
    const OnDevice on_device{device};
    const auto lock = graphs_.between_captures();
    check(cudaFree(memory), "cudaFree");
  }

  void* allocate_pinned(int device, std::size_t bytes) override {
    const OnDevice on_device{device};
    void* memory = nullptr;
    const unsigned flags = cudaHostAllocPortable | cudaHostAllocMapped;
    return check_allocated(cudaHostAlloc(&memory, bytes, flags), "cudaHostAlloc") ? memory
                                                                                  : nullptr;
  }

  void deallocate_pinned(int device, void* memory) override {
    const OnDevice on_device{device};
    const auto lock = graphs_.between_captures();
    check(cudaFreeHost(memory), "cudaFreeHost");
  }

  cuda::MemoryInfo memory_info(int device) override {
    const OnDevice on_device{device};
    cuda::MemoryInfo info;
    check(cudaMemGetInfo(&info.free, &info.total), "cudaMemGetInfo");
    return info;
  }

  void copy(const ByteCopy& copy, NativeStream stream) override {
    const OnDevice on_device{stream.device};
    const std::optional<int> to = copy.to_device.index();
    const std::optional<int> from = copy.from_device.index();

    if (to && from && to != from) {
      try_enable_peer_access(*to, *from);
      check(cudaMemcpyPeerAsync(copy.to, *to, copy.from, *from, copy.bytes, stream.handle),
            "cudaMemcpyPeerAsync");
      return;
    }
    const cudaMemcpyKind inward = from ? cudaMemcpyDeviceToDevice : cudaMemcpyHostToDevice;
    check(cudaMemcpyAsync(copy.to, copy.from, copy.bytes, to ? inward : cudaMemcpyDeviceToHost,
                          stream.handle),
          "cudaMemcpyAsync");
  }

  NativeStream create_stream(int device) override {
    const OnDevice on_device{device};
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
    return {device, stream};
  }

  // Each stream call sets the device, because the null stream means the current GPU's.

  bool query(NativeStream stream) override {
    const OnDevice on_device{stream.device};
    return check_ready(cudaStreamQuery(stream.handle), "cudaStreamQuery");
  }

  void synchronize(NativeStream stream) override {
    const OnDevice on_device{stream.device};
    check(cudaStreamSynchronize(stream.handle), "cudaStreamSynchronize");
  }

  void wait(NativeStream stream, NativeEvent event) override {
    const OnDevice on_device{stream.device};
    check(cudaStreamWaitEvent(stream.handle, event.handle, 0), "cudaStreamWaitEvent");
  }

  // Event calls set the device too, or on a new thread they would create a context on GPU 0.

  NativeEvent create_event(int device, bool timed) override {
    const OnDevice on_device{device};
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, timed ? cudaEventDefault : cudaEventDisableTiming),
          "cudaEventCreateWithFlags");
    return {device, event};
  }

  void destroy(NativeEvent event) override {
    const OnDevice on_device{event.device};
    check(cudaEventDestroy(event.handle), "cudaEventDestroy");
  }

  void record(NativeEvent event, NativeStream stream) override {
    const OnDevice on_device{stream.device};
    check(cudaEventRecord(event.handle, stream.handle), "cudaEventRecord");
  }

  bool query(NativeEvent event) override {
    const OnDevice on_device{event.device};
    return check_ready(cudaEventQuery(event.handle), "cudaEventQuery");
  }

  void synchronize(NativeEvent event) override {
    const OnDevice on_device{event.device};
    check(cudaEventSynchronize(event.handle), "cudaEventSynchronize");
  }

  double elapsed_milliseconds(NativeEvent start, NativeEvent end) override {
    const OnDevice on_device{start.device};
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start.handle, end.handle), "cudaEventElapsedTime");
    return milliseconds;
  }

  NativeGraph capture(int device, const std::function<void(CUstream_st*)>& queue) override {
    return graphs_.capture(device, queue);
  }

  void launch(NativeGraph graph, NativeStream stream) override {
    const OnDevice on_device{graph.device};
    check(cudaGraphLaunch(graph.handle, stream.handle), "cudaGraphLaunch");
  }

  void destroy(NativeGraph graph) override {
    const OnDevice on_device{graph.device};
    check(cudaGraphExecDestroy(graph.handle), "cudaGraphExecDestroy");
  }

 private:
  static cuda::Version decode(int number) { return {{}, number / 1000, number % 1000 / 10}; }

  static std::string pci_bus_id(int device) {
    char id[32] = {};
    check(cudaDeviceGetPCIBusId(id, sizeof(id), device), "cudaDeviceGetPCIBusId");
    return id;
  }

  static bool check_allocated(cudaError_t error, const char* call) {
    if (error == cudaErrorMemoryAllocation) return clear_error(error) == cudaSuccess;
    check(error, call);
    return true;
  }

  Symptoms symptoms_of(cudaError_t error) {
    return {error, cudaGetErrorString(error), driver_version(), runtime_version(), {}, {}};
  }

  /// Tries once for each pair of GPUs; `device` must be the current one. Without peer access a copy
  /// still works, through host memory.
  void try_enable_peer_access(int device, int peer) {
    const std::lock_guard lock{mutex_};
    if (!peers_tried_.emplace(device, peer).second) return;

    int possible = 0;
    clear_error(cudaDeviceCanAccessPeer(&possible, device, peer));
    if (possible != 0) clear_error(cudaDeviceEnablePeerAccess(peer, 0));
  }

  GraphCapturer graphs_;
  std::mutex mutex_;
  std::set<std::pair<int, int>> peers_tried_;
};

}  // namespace gpu

/// This is a template so that any number of translation units can define it, and so that those not
/// compiled by nvcc can declare it.
template <class Interface>
Interface* make_cuda_backend() {
  return new gpu::CudaBackend;
}

template Backend* make_cuda_backend();

}  // namespace devsel::detail
