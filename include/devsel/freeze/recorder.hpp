#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <devsel/backend/common/gemm.hpp>
#include <devsel/freeze/forward.hpp>
#include <devsel/freeze/trace.hpp>
#include <devsel/ops/random/generator.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel::detail::freezing {

/// A half-precision product that its device did not decline while it was traced.
struct AcceptedGemm {
  HalfGemm request;
  ErasedKernel kernel;

  void run(const CudaTarget* target) const {
    bool is_done = false;
    AcceptedGemm own = *this;
    own.request.is_done = &is_done;
    own.kernel.arguments = &own.request;
    own.kernel.run(own.kernel, target);
    if (!is_done)
      throw DeviceError(
          "a frozen model's half-precision product can no longer run in cuBLAS; free some GPU "
          "memory, or freeze it again");
  }

  friend void run_on_cpu(const AcceptedGemm& gemm) { gemm.run(nullptr); }
};

/// Makes a Trace by running a model. What the model computes from its weights alone is never
/// recorded, and so becomes a constant.
class Recorder final : public Tracer {
 public:
  static Trace trace(const Forward& forward, const Tensors& examples, Device device) {
    const NoGrad no_grad;
    const GeneratorScope own_numbers{generator()};
    const std::uint64_t draws = generator().draws;

    Recorder recorder{device};
    recorder.add_outputs(forward(recorder.add_inputs(examples)));
    if (generator().draws != draws)
      throw Error(
          "freeze: the model draws random numbers, which would be the same in every run; call "
          "eval(), or pass them as an input");
    recorder.check_nothing_is_kept();
    return std::move(recorder.trace_);
  }

  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  void allocated(const std::shared_ptr<Storage>& storage) override {
    storage->trace_mark = TraceMark::blank;
    made_[storage.get()] = {storage};
  }

  void begin(const void* launch) override { launches_[launch] = {}; }

  void add_operand(const void* launch, const TensorState& tensor, Access access) override {
    if (tensor.layout.numel() > 0)
      launches_[launch].operands.push_back({tensor.storage, tensor.layout, tensor.dtype, access});
  }

  void add_faults(const void* launch, const Fault* record) override {
    launches_[launch].faults = record;
  }

  void run(const void* launch, const char* op, const ErasedKernel& kernel,
           const CudaTarget* target) override {
    const TracerScope unwatched{nullptr};
    const Launched& launched = launches_[launch];
    bool is_variable = false;
    for (const Operand& operand : launched.operands) {
      const std::shared_ptr<Storage> storage = operand.storage.lock();
      if (operand.access == Access::write) check_may_change(op, *storage);
      is_variable = is_variable || storage->trace_mark == TraceMark::variable;
    }
    if (is_variable) return record(op, launched, kernel, target);

    for (const Operand& operand : launched.operands) {
      if (operand.access == Access::write) operand.storage.lock()->bypass_trace();
    }
    kernel.run(kernel, target);
  }

 private:
  struct TracerScope {
    explicit TracerScope(Tracer* inner) : outer{std::exchange(tracer, inner)} {}
    ~TracerScope() { tracer = outer; }

    TracerScope(const TracerScope&) = delete;
    TracerScope& operator=(const TracerScope&) = delete;

    Tracer* outer;
  };

  struct Operand {
    std::weak_ptr<Storage> storage;
    Layout layout;
    DType dtype;
    Access access;
  };

  struct Launched {
    std::vector<Operand> operands;
    const Fault* faults = nullptr;
  };

  /// A storage that was allocated during the run.
  struct Made {
    std::weak_ptr<Storage> storage;
    BufferId buffer = 0;  ///< If it is marked as noted or variable.
    bool is_input = false;
  };

  explicit Recorder(Device device) : trace_{device} {}

  ~Recorder() {
    for (const auto& [address, made] : made_) {
      if (const auto storage = made.storage.lock()) storage->trace_mark = TraceMark::none;
    }
  }

  Tensors add_inputs(const Tensors& examples) {
    Tensors inputs;
    for (const AnyTensor& example : examples) {
      std::optional<View>& view = trace_.inputs.emplace_back();
      inputs.push_back(example.defined() ? example.detach().clone() : example);
      if (!example.defined()) continue;

      const TensorState& input = *handle_of(inputs.back());
      input.storage->trace_mark = TraceMark::variable;
      view = View{trace_.add_buffer(input.storage->bytes()), input.layout, input.dtype};
      made_[input.storage.get()] = {input.storage, view->buffer, true};
    }
    return inputs;
  }

  /// Each gets a buffer to itself.
  void add_outputs(const Tensors& results) {
    std::set<BufferId> taken;
    for (const AnyTensor& result : results) {
      std::optional<View>& view = trace_.outputs.emplace_back();
      if (!result.defined()) continue;
      check_same_device("freeze", trace_.device, result.device());

      Handle output = handle_of(result);
      const Storage& storage = *output->storage;
      const bool stands_alone = storage.trace_mark == TraceMark::variable &&
                                !made_.at(&storage).is_input && output->layout.is_contiguous() &&
                                output->nbytes() == storage.bytes() &&
                                !taken.contains(made_.at(&storage).buffer);
      if (!stands_alone) output = duplicate("output", *output);

      const TracerScope unwatched{nullptr};
      view = View{as_variable(output->storage), Layout::contiguous(output->shape()), output->dtype};
      taken.insert(view->buffer);
    }
  }

  void check_may_change(const char* op, const Storage& storage) const {
    const auto made = made_.find(&storage);
    if (made != made_.end() && !made->second.is_input) return;
    fail<Error>(
        "freeze: {} changes {} in place, which a frozen model cannot do; take any state as an "
        "input, and return the new state",
        op, made != made_.end() ? "an input" : "one of the model's own tensors");
  }

  void check_nothing_is_kept() const {
    for (const auto& [address, made] : made_) {
      const auto storage = made.storage.lock();
      if (storage == nullptr || storage->trace_mark != TraceMark::variable) continue;
      throw Error(
          "freeze: the model keeps a tensor that depends on its inputs, which a frozen model "
          "cannot do; take any state as an input, and return the new state");
    }
  }

  /// A constant with the values that the storage has now.
  BufferId add_copy_of(const std::shared_ptr<Storage>& storage) {
    const TensorState bytes{storage, Shape{static_cast<std::int64_t>(storage->bytes())},
                            DType::uint8};
    return trace_.add_buffer(storage->bytes(), duplicate("freeze", bytes)->storage);
  }

  BufferId as_operand(const std::shared_ptr<Storage>& storage) {
    const auto made = made_.find(storage.get());
    if (made == made_.end()) {
      const auto [weight, is_new] = weights_.try_emplace(storage.get());
      if (is_new) weight->second = trace_.add_buffer(storage->bytes(), storage, true);
      return weight->second;
    }
    if (storage->trace_mark != TraceMark::variable && storage->trace_mark != TraceMark::noted) {
      made->second.buffer = add_copy_of(storage);
      storage->trace_mark = TraceMark::noted;
    }
    return made->second.buffer;
  }

  /// If constants have been written to the storage, each run starts by copying them there.
  BufferId as_variable(const std::shared_ptr<Storage>& storage) {
    Made& made = made_.at(storage.get());
    if (storage->trace_mark == TraceMark::variable) return made.buffer;

    const BufferId buffer = trace_.add_buffer(storage->bytes());
    if (storage->trace_mark != TraceMark::blank && storage->bytes() > 0) {
      const Layout all = Layout::contiguous({static_cast<std::int64_t>(storage->bytes())});
      trace_.steps.push_back({"constant", trace_.copy({buffer, all, DType::uint8},
                                                      {as_operand(storage), all, DType::uint8})});
    }
    storage->trace_mark = TraceMark::variable;
    return made.buffer = buffer;
  }

  void record(const char* op, const Launched& launched, const ErasedKernel& kernel,
              const CudaTarget* target) {
    for (const Operand& operand : launched.operands) {
      if (operand.access == Access::write) as_variable(operand.storage.lock());
    }

    Replayed step{KernelCopy{kernel}, {}, {}};
    std::vector<Move> moves;
    for (const Operand& operand : launched.operands) {
      const std::shared_ptr<Storage> storage = operand.storage.lock();
      const BufferId buffer = as_operand(storage);
      const Move& move = moves.emplace_back(Move{reinterpret_cast<std::uintptr_t>(storage->data()),
                                                 storage->bytes(), trace_.buffers[buffer].address});
      if (step.kernel.find(move.from, move.bytes).empty())
        fail<Error>("freeze: {} cannot be frozen", op);
      (operand.access == Access::write ? step.writes : step.reads)
          .push_back({buffer, operand.layout, operand.dtype});
    }
    if (launched.faults != nullptr)
      step.kernel.reporters =
          step.kernel.find(reinterpret_cast<std::uintptr_t>(launched.faults), 1);
    step.kernel.relocate(moves);

    kernel.run(kernel, target);
    if (const auto* request = step.kernel.as<HalfGemm>()) {
      if (!*request->is_done) return;
      step.kernel =
          KernelCopy{erased(AcceptedGemm{*request, kernel},
                            [](const AcceptedGemm& gemm, const CudaTarget& on) { gemm.run(&on); })};
    }
    trace_.steps.push_back({op, std::move(step)});
  }

  Trace trace_;
  std::map<const Storage*, Made>
      made_;  ///< Its weak pointers keep the addresses from being reused.
  std::map<const Storage*, BufferId> weights_;
  std::map<const void*, Launched> launches_;
  TracerScope watching_{this};
};

}  // namespace devsel::detail::freezing
