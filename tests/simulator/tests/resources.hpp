#pragma once

// Small owners of CUDA resources, so that each test shows only what it is about.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <numeric>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "control.hpp"

namespace devsel::sim::test {

inline void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorName(error));
}

/// A handle that is released at the end of its scope.
template <class Handle, auto release>
class Owner {
 public:
  Owner() = default;
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  ~Owner() { release(handle_); }

  operator Handle() const { return handle_; }
  Handle get() const { return handle_; }

 protected:
  Handle* slot() { return &handle_; }

 private:
  Handle handle_ = nullptr;
};

struct TestStream : Owner<cudaStream_t, cudaStreamDestroy> {
  explicit TestStream(unsigned flags = cudaStreamNonBlocking) {
    check(cudaStreamCreateWithFlags(slot(), flags));
  }
};

struct TestEvent : Owner<cudaEvent_t, cudaEventDestroy> {
  explicit TestEvent(unsigned flags = cudaEventDefault) {
    check(cudaEventCreateWithFlags(slot(), flags));
  }
};

template <class T>
struct PinnedArray : Owner<T*, cudaFreeHost> {
  explicit PinnedArray(std::size_t count) {
    check(cudaMallocHost(reinterpret_cast<void**>(this->slot()), count * sizeof(T)));
  }
};

template <class T>
class DeviceArray : public Owner<T*, cudaFree> {
 public:
  /// Left uninitialised.
  explicit DeviceArray(std::size_t count) : count_(count) {
    check(cudaMalloc(reinterpret_cast<void**>(this->slot()), count * sizeof(T)));
  }

  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    check(cudaMemcpy(this->get(), values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice));
    check(cudaDeviceSynchronize());
  }

  /// Waits for all the current device's work first.
  std::vector<T> download() const {
    std::vector<T> values(count_);
    check(cudaDeviceSynchronize());
    check(cudaMemcpy(values.data(), this->get(), count_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  std::size_t count_;
};

inline std::vector<int> ascending(std::size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

struct Shape {
  dim3 grid = 1;
  dim3 block = 1;
  cudaStream_t stream = nullptr;
  std::size_t shared_bytes = 0;
};

template <class... Parameters>
cudaError_t try_launch(void (*kernel)(Parameters...), Shape shape,
                       std::type_identity_t<Parameters>... arguments) {
  void* addresses[] = {static_cast<void*>(&arguments)...};
  return cudaLaunchKernel(reinterpret_cast<const void*>(kernel), shape.grid, shape.block, addresses,
                          shape.shared_bytes, shape.stream);
}

template <class... Parameters>
void launch(void (*kernel)(Parameters...), Shape shape,
            std::type_identity_t<Parameters>... arguments) {
  check(try_launch<Parameters...>(kernel, shape, arguments...));
}

/// Makes `waiter`'s later work follow what `other` holds now.
inline void order_after(cudaStream_t waiter, cudaStream_t other) {
  const TestEvent event;
  check(cudaEventRecord(event, other));
  check(cudaStreamWaitEvent(waiter, event));
}

/// Gives a test a machine that nothing has used, and puts the settings back afterwards.
class FreshMachine {
 public:
  FreshMachine() { reset_counters(); }
  FreshMachine(const FreshMachine&) = delete;
  FreshMachine& operator=(const FreshMachine&) = delete;

  ~FreshMachine() {
    configure(original_);
    for (int device = original_.device_count - 1; device >= 0; --device) {
      cudaSetDevice(device);
      cudaDeviceReset();
    }
    cudaGetLastError();
  }

 private:
  Settings original_ = settings();
};

}  // namespace devsel::sim::test
