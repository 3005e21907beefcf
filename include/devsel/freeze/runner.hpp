#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <devsel/backend/cpu/reservation.hpp>
#include <devsel/backend/cpu/workspace.hpp>
#include <devsel/freeze/cuda_graph.hpp>
#include <devsel/freeze/plan.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel::detail::freezing {

/// Some of a runner's kernels, as one.
struct Replay {
  std::span<KernelCopy> kernels;
  FaultReporter faults;
  cpu::Reservation* reserved;
  CudaGraph* graph;  ///< Null if the kernels are not all of the model's.

  void run(const CudaTarget* target) const {
    struct Scope {
      cpu::Reservation* outer;
      ~Scope() { cpu::reservation = outer; }
    };
    const Scope scope{std::exchange(cpu::reservation, reserved)};

    for (KernelCopy& kernel : kernels) {
      kernel.report_to(faults);
      reserved->scratch.used = reserved->tables.used = 0;
      if (target != nullptr && target->scratch != nullptr) target->scratch->used = 0;
      kernel.run(target);
    }
  }

  static void run_on_gpu(const Replay& replay, const CudaTarget& target) {
    if (replay.graph == nullptr) return replay.run(&target);
    replay.graph->run(target, [&](const CudaTarget& on) { replay.run(&on); });
  }

  friend void run_on_cpu(const Replay& replay) { replay.run(nullptr); }
};

/// A plan, with all the memory to run it on one thread.
class Runner {
 public:
  explicit Runner(std::shared_ptr<const Plan> shared) : plan{std::move(shared)} {
    std::map<BufferId, std::byte*> places;
    const auto tensors_for = [&](const std::vector<std::optional<View>>& views) {
      std::vector<AnyTensor> tensors(views.size());
      for (std::size_t i = 0; i < views.size(); ++i) {
        if (!views[i]) continue;
        tensors[i] = AnyTensor{zeroed(views[i]->layout.shape, views[i]->dtype)};
        places[views[i]->buffer] = handle_of(tensors[i])->data();
      }
      return tensors;
    };
    inputs = tensors_for(plan->inputs);
    outputs = tensors_for(plan->outputs);

    const std::size_t for_kernels =
        plan->device.is_cpu() ? cpu::workspace_bytes + plan->scratch_bytes + plan->table_bytes : 1;
    arena_ = zeroed({static_cast<std::int64_t>(plan->arena_bytes + for_kernels)}, DType::uint8);
    for (const auto& [buffer, offset] : plan->arena_offsets)
      places[buffer] = arena_->data() + offset;
    std::byte* const rest = arena_->data() + plan->arena_bytes;
    reserved = {{rest, plan->scratch_bytes},
                {rest + plan->scratch_bytes, plan->table_bytes},
                rest + plan->scratch_bytes + plan->table_bytes};

    for (std::size_t i = 0; i < plan->buffers.size(); ++i) {
      const std::shared_ptr<Storage>& constant = plan->buffers[i].constant;
      if (constant == nullptr) continue;
      places[i] = constant->data();
      if (plan->device.is_cuda()) constants_.emplace_back(constant, Shape{0}, DType::uint8);
    }
    for (const PlannedStep& step : plan->steps) bind(step, places);
  }

  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  std::size_t arena_bytes() const { return arena_->nbytes(); }

  void run(std::size_t first_step, std::size_t count, int threads) {
    Launch launch{"frozen model", plan->device};
    launch.write<void>(*arena_);
    for (const TensorState& constant : constants_) launch.read<void>(constant);
    for (const AnyTensor& input : inputs) {
      if (input.defined()) launch.read<void>(*handle_of(input));
    }
    for (const AnyTensor& output : outputs) {
      if (!output.defined()) continue;
      launch.write<void>(*handle_of(output));
      handle_of(output)->storage->bump_version();
    }

    const FaultReporter faults = has_checks_ ? launch.faults() : FaultReporter{};
    if (plan->device.is_cuda()) graph_.prepare(launch, faults.fault);
    reserved.most_threads = threads;
    launch.run(Replay{std::span{kernels_}.subspan(first_step, count), faults, &reserved,
                      count == kernels_.size() ? &graph_ : nullptr},
               Replay::run_on_gpu);
  }

  std::shared_ptr<const Plan> plan;
  std::vector<AnyTensor> inputs;
  std::vector<AnyTensor> outputs;
  cpu::Reservation reserved;

 private:
  /// Writing it now also spares the first run its page faults.
  Handle zeroed(const Shape& shape, DType dtype) const {
    Handle tensor = allocate("freeze", shape, dtype, plan->device);
    const TensorState bytes{tensor->storage, Shape{static_cast<std::int64_t>(tensor->nbytes())},
                            DType::uint8};
    fill<std::uint8_t>("freeze", bytes, 0);
    return tensor;
  }

  void bind(const PlannedStep& step, const std::map<BufferId, std::byte*>& places) {
    std::vector<Move> moves;
    moves.reserve(step.buffers.size());
    for (const BufferId id : step.buffers)
      moves.push_back({plan->buffers[id].address, plan->buffers[id].bytes,
                       reinterpret_cast<std::uintptr_t>(places.at(id))});
    kernels_.emplace_back(step.kernel).relocate(moves);
    has_checks_ = has_checks_ || !step.kernel.reporters.empty();
  }

  Handle arena_;
  std::vector<TensorState>
      constants_;  ///< On a GPU, where a stream must be ordered after their writes.
  std::vector<KernelCopy> kernels_;
  bool has_checks_ = false;
  CudaGraph graph_;
};

}  // namespace devsel::detail::freezing
