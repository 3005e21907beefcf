#pragma once

#include <cstdint>

#include <utility>

#include <devsel/runtime/precision.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail::freezing {

/// A frozen model's kernels as one CUDA graph. They first run one by one, which lets the libraries
/// start and choose, and measures their scratch memory. If they cannot be captured, they stay so.
class CudaGraph {
 public:
  CudaGraph() = default;
  CudaGraph(const CudaGraph&) = delete;
  CudaGraph& operator=(const CudaGraph&) = delete;
  ~CudaGraph() { release(); }

  /// Drops a graph that has another TF32 setting, or another stream's record for faults.
  void prepare(Launch& launch, const Fault* faults) {
    if (may_use_tf32_ != allows_tf32() || faults_ != faults) {
      release();
      is_tried_ = false;
      may_use_tf32_ = allows_tf32();
      faults_ = faults;
    }
    if (scratch_ != nullptr) launch.write<void>(*scratch_);
  }

  /// `queue(target)` launches every kernel.
  template <class Queue>
  void run(const CudaTarget& target, Queue queue) {
    if (!is_tried_) return run_and_capture(target, queue);
    if (graph_.handle == nullptr) return queue(target);

    backend_->launch(graph_, target.stream.native());
    *target.providers = providers_;
  }

 private:
  template <class Queue>
  void run_and_capture(const CudaTarget& target, Queue queue) {
    GraphScratch scratch;
    queue(CudaTarget{target.gpu, target.stream, target.providers, &scratch});

    is_tried_ = true;
    backend_ = &target.gpu.backend();
    providers_ = {.in_graph = true};
    best_effort([&] {
      scratch_ = allocate("freeze", {static_cast<std::int64_t>(scratch.peak)}, DType::uint8,
                          target.gpu.device());
      scratch.memory = scratch_->data();
      graph_ = backend_->capture(target.gpu.index(), [&](CUstream_st* stream) {
        queue(CudaTarget{target.gpu, target.stream, &providers_, &scratch, stream});
      });
    });
    // A library that failed only under capture would leave a slower kernel in the graph.
    if (graph_.handle == nullptr || providers_.bits != target.providers->bits) release();
  }

  void release() {
    if (graph_.handle != nullptr)
      best_effort([&] { backend_->destroy(std::exchange(graph_, {})); });
    scratch_ = nullptr;
  }

  bool is_tried_ = false;
  bool may_use_tf32_ = false;
  const Fault* faults_ = nullptr;
  Backend* backend_ = nullptr;
  NativeGraph graph_;
  Providers providers_;
  Handle scratch_;
};

}  // namespace devsel::detail::freezing
