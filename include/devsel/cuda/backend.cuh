#pragma once

#include <cuda_runtime.h>
#include <cstddef>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include <devsel/cuda/check.cuh>
#include <devsel/cuda/cublas.cuh>
#include <devsel/cuda/current_device.cuh>
#include <devsel/cuda/nvml.cuh>
#include <devsel/cuda/probe.cuh>
#include <devsel/runtime/backend.hpp>
#include <devsel/runtime/diagnosis.hpp>
#include <devsel/runtime/kernel_table.hpp>

namespace devsel::detail {

/// Defined in install.cuh, which is left out here so that each family can be a unit of its own.
template <class Family>
void install_family(KernelTable& table);

namespace gpu {

class CudaBackend final : public Backend {
 public:
  CudaBackend() {
    OpFamilies::for_each([this]<class Family>() { install_family<Family>(kernels_); });
  }

  Census count_devices() override {
    int count = 0;  // cudaGetDeviceCount leaves the count unwritten on failure.
    cudaError_t error = handled(cudaGetDeviceCount(&count));
    if (error == cudaSuccess && count == 0) error = cudaErrorNoDevice;
    return error == cudaSuccess ? Census{count, {}} : Census{0, diagnose(symptoms_of(error))};
  }

  cuda::Status probe(int device) override {
    int actual = 0;
    cudaError_t error = cudaGetDevice(&actual);
    const ThreadPlace outer = gpu::thread_place(actual);
    if (error == cudaSuccess) error = try_set_device(device);
    if (error == cudaSuccess) {
      error = run_probe();
      gpu::restore_place(outer, device);
    }
    if (handled(error) == cudaSuccess) return {};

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
    return handled(cudaDriverGetVersion(&number)) == cudaSuccess ? decode(number) : cuda::Version{};
  }

  cuda::Version runtime_version() override { return decode(CUDART_VERSION); }
  LibraryStatus cublas_status(Gpu& gpu) override { return Cublas::instance().status(gpu); }

  std::optional<int> utilization(int device) override {
    return Nvml::instance().utilization(pci_bus_id(device));
  }

  ThreadPlace thread_place() override { return gpu::thread_place(actual_device()); }
  void set_device(int device) override { gpu::set_device(device); }
  void restore_place(ThreadPlace place) override { gpu::restore_place(place, actual_device()); }

  void synchronize_device(int device) override {
    const OnDevice on_device{device};
    check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  }

  void* allocate(int device, std::size_t bytes) override {
    const OnDevice on_device{device};
    void* memory = nullptr;
    return check_allocated(cudaMalloc(&memory, bytes), "cudaMalloc") ? memory : nullptr;
  }

  void deallocate(int device, void* memory) override {
    const OnDevice on_device{device};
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
      offer_peer_access(*to, *from);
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

  // So does each event call: any of them would start a context on a new thread's GPU 0.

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

  const KernelTable& kernels() const override { return kernels_; }

 private:
  static cuda::Version decode(int number) { return {{}, number / 1000, number % 1000 / 10}; }

  static std::string pci_bus_id(int device) {
    char id[32] = {};
    check(cudaDeviceGetPCIBusId(id, sizeof(id), device), "cudaDeviceGetPCIBusId");
    return id;
  }

  static bool check_allocated(cudaError_t error, const char* call) {
    if (error == cudaErrorMemoryAllocation) return handled(error) == cudaSuccess;
    check(error, call);
    return true;
  }

  Symptoms symptoms_of(cudaError_t error) {
    return {error, cudaGetErrorString(error), driver_version(), runtime_version(), {}, {}};
  }

  /// Tried once for each pair, from the current GPU. Without it a copy still works, via the host.
  void offer_peer_access(int device, int peer) {
    const std::lock_guard lock{mutex_};
    if (!peers_tried_.emplace(device, peer).second) return;

    int possible = 0;
    handled(cudaDeviceCanAccessPeer(&possible, device, peer));
    if (possible != 0) handled(cudaDeviceEnablePeerAccess(peer, 0));
  }

  KernelTable kernels_;
  std::mutex mutex_;
  std::set<std::pair<int, int>> peers_tried_;
};

}  // namespace gpu

/// A template, so that it can be defined here for any number of units and declared without nvcc.
template <class Interface>
Interface* make_cuda_backend() {
  return new gpu::CudaBackend;
}

}  // namespace devsel::detail
