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
#include <devsel/freeze/accepted.hpp>
#include <devsel/freeze/forward.hpp>
#include <devsel/freeze/launched.hpp>
#include <devsel/freeze/trace.hpp>
#include <devsel/ops/attention/kernel.hpp>
#include <devsel/ops/random/generator.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel::detail::freezing {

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
    recorder.check_state_is_unchanged();
    return std::move(recorder.trace_);
  }

  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  void allocated(const std::shared_ptr<Storage>& storage) override {
    storage->trace_mark = TraceMark::blank;
    made_[storage.get()] = {storage};
  }

  /// The host may write to it, now or later, so from here on its values are copied at each use.
  void used_on_host(const std::shared_ptr<Storage>& storage) override {
    if (made_.contains(storage.get())) return;
    const TracerScope unwatched{nullptr};
    Earlier& earlier = note_earlier(storage);
    earlier.may_change = true;
    if (const auto buffer = std::exchange(earlier.buffer, std::nullopt))
      trace_.buffers[*buffer] = {trace_.buffers[*buffer].address, storage->bytes(),
                                 copy_of(storage)};
  }

  void begin(const void* launch) override { launches_[launch] = {}; }

  void* add_operand(const void* launch, const TensorState& tensor, std::size_t offset,
                    Access access) override {
    if (!made_.contains(tensor.storage.get())) note_earlier(tensor.storage);
    return launches_[launch].add(
        {tensor.storage, tensor.layout, tensor.dtype, access, tensor.byte_offset() + offset});
  }

  FaultReporter add_faults(const void* launch, const FaultReporter& real) override {
    return launches_[launch].add(real);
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
    const KernelCopy real = launched.with_addresses(op, kernel, [](const Operand& operand) {
      return reinterpret_cast<std::uintptr_t>(operand.storage.lock()->data());
    });
    if (is_variable) return record(op, launched, kernel, real, target);

    for (const Operand& operand : launched.operands) {
      if (operand.access == Access::write) operand.storage.lock()->bypass_trace();
    }
    real.run(target);
  }

 private:
  struct TracerScope {
    explicit TracerScope(Tracer* inner) : outer{std::exchange(tracer, inner)} {}
    ~TracerScope() { tracer = outer; }

    TracerScope(const TracerScope&) = delete;
    TracerScope& operator=(const TracerScope&) = delete;

    Tracer* outer;
  };

  using Operand = Launched::Operand;

  /// A storage that was allocated during the run.
  struct Made {
    std::weak_ptr<Storage> storage;
    BufferId buffer = 0;  ///< If it is marked as noted or variable.
    bool is_input = false;
  };

  /// A storage from before the run, or one that borrows its memory.
  struct Earlier {
    std::weak_ptr<Storage> storage;
    bool is_state;                        ///< Whether the model must still hold it afterwards.
    bool may_change;                      ///< With no kernel that writes to it.
    std::optional<BufferId> buffer = {};  ///< It holds the storage itself.
  };

  Earlier& note_earlier(const std::shared_ptr<Storage>& storage) {
    const bool is_borrowed = storage->ownership() != Ownership::owned;
    return earlier_
        .try_emplace(storage.get(),
                     Earlier{storage, !is_borrowed && !storage->is_pinned(), is_borrowed})
        .first->second;
  }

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

  void check_state_is_unchanged() const {
    const auto is_kept = [](const auto& entry) {
      const auto storage = entry.second.storage.lock();
      return storage != nullptr && storage->trace_mark == TraceMark::variable;
    };
    const auto was_dropped = [](const auto& entry) {
      return entry.second.is_state &&
             entry.second.storage.use_count() == (entry.second.buffer ? 1 : 0);
    };
    const bool keeps = std::ranges::any_of(made_, is_kept);
    if (!keeps && std::ranges::none_of(earlier_, was_dropped)) return;
    fail<Error>(
        "freeze: the model {}, which a frozen model cannot do; take any state as an input, and "
        "return the new state",
        keeps ? "keeps a tensor that depends on its inputs" : "replaces one of its own tensors");
  }

  BufferId as_operand(const std::shared_ptr<Storage>& storage) {
    const auto made = made_.find(storage.get());
    if (made == made_.end()) {
      Earlier& earlier = note_earlier(storage);
      if (earlier.may_change) return trace_.add_buffer(storage->bytes(), copy_of(storage));
      if (!earlier.buffer) earlier.buffer = trace_.add_buffer(storage->bytes(), storage, true);
      return *earlier.buffer;
    }
    if (storage->trace_mark != TraceMark::variable && storage->trace_mark != TraceMark::noted) {
      made->second.buffer = trace_.add_buffer(storage->bytes(), copy_of(storage));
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
              const KernelCopy& real, const CudaTarget* target) {
    for (const Operand& operand : launched.operands) {
      if (operand.access == Access::write) as_variable(operand.storage.lock());
    }

    std::vector<View> reads;
    std::vector<View> writes;
    KernelCopy copy = launched.with_addresses(op, kernel, [&](const Operand& operand) {
      const BufferId buffer = as_operand(operand.storage.lock());
      (operand.access == Access::write ? writes : reads)
          .push_back({buffer, operand.layout, operand.dtype});
      return trace_.buffers[buffer].address;
    });
    Replayed step{std::move(copy), std::move(reads), std::move(writes)};

    real.run(target);
    if (Accepted<HalfGemm>::wrap(step.kernel) && Accepted<HalfAttend>::wrap(step.kernel))
      trace_.steps.push_back({op, std::move(step)});
  }

  Trace trace_;
  std::map<const Storage*, Made>
      made_;  ///< Its weak pointers keep the addresses from being reused.
  std::map<const Storage*, Earlier> earlier_;
  std::map<const void*, Launched> launches_;
  TracerScope watching_{this};
};

}  // namespace devsel::detail::freezing
