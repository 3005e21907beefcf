#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include <devsel/backend/cuda/check.cuh>
#include <devsel/backend/cuda/current_device.cuh>
#include <devsel/runtime/backend.hpp>

namespace devsel::detail::gpu {

/// Captures one graph at a time, on a stream that nothing else uses.
class GraphCapturer {
 public:
  NativeGraph capture(int device, const std::function<void(CUstream_st*)>& queue) {
    const OnDevice on_device{device};
    const std::lock_guard lock{mutex_};
    cudaStream_t& stream = streams_[device];
    if (stream == nullptr)
      check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");

    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal),
          "cudaStreamBeginCapture");
    try {
      queue(stream);
    } catch (...) {
      best_effort([&] { end_capture(stream); });
      throw;
    }

    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiateWithFlags(&executable, end_capture(stream).get(), 0),
          "cudaGraphInstantiateWithFlags");
    return {device, executable};
  }

  /// Waiting for a whole GPU, as freeing memory does, is an error during a capture. The time limit
  /// is for a caller that holds what the capture needs.
  std::shared_lock<std::shared_timed_mutex> between_captures() {
    return {mutex_, std::chrono::seconds{10}};
  }

 private:
  struct Destroy {
    void operator()(cudaGraph_t graph) const { clear_error(cudaGraphDestroy(graph)); }
  };

  static std::unique_ptr<CUgraph_st, Destroy> end_capture(cudaStream_t stream) {
    cudaGraph_t graph = nullptr;
    check(cudaStreamEndCapture(stream, &graph), "cudaStreamEndCapture");
    return std::unique_ptr<CUgraph_st, Destroy>{graph};
  }

  std::shared_timed_mutex mutex_;
  std::map<int, cudaStream_t> streams_;
};

}  // namespace devsel::detail::gpu
