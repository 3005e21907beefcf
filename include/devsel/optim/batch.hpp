#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <devsel/autograd/in_place.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/optim/cpu.hpp>
#include <devsel/optim/slot.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

/// Parameters that one launch can update.
class UpdateBatch {
 public:
  explicit UpdateBatch(OptimizerSlot& first) : slots_{&first} {}

  DType dtype() const { return slots_.front()->parameter.dtype(); }

  /// The number of the step to be taken, from 1.
  std::int64_t step() const { return slots_.front()->steps + 1; }

  /// Adds the parameter, or returns false if it cannot share this batch's launch.
  bool try_add(OptimizerSlot& slot) {
    if (slots_.size() == tensors_per_launch || slot.steps + 1 != step()) return false;

    const TensorState& parameter = *handle_of(slot.parameter);
    if (!can_share_launch(*handle_of(slots_.front()->parameter), parameter)) return false;
    // Tied weights may be distinct tensors over the same memory, and must not race.
    for (const OptimizerSlot* member : slots_) {
      if (share_memory(*handle_of(member->parameter), parameter)) return false;
    }
    slots_.push_back(&slot);
    return true;
  }

  template <class Method, class T>
  void update(const char* op, const typename Method::template Of<T>& rule) const {
    // A non-contiguous parameter is always alone in its batch, so only the first can need a copy.
    const Handle& first = handle_of(slots_.front()->parameter);
    const Handle first_values = as_contiguous(op, first);

    std::vector<Handle> grads;
    grads.reserve(slots_.size());
    for (const auto* slot : slots_)
      grads.push_back(as_contiguous(op, handle_of(slot->parameter)->grad));

    Launch launch{op, first->device()};
    Update<Method, T> kernel{{}, rule};
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      const TensorState& values = i == 0 ? *first_values : *handle_of(slots_[i]->parameter);
      UpdatePointers<T> data{launch.write<T>(values), launch.read<T>(*grads[i]), {}};
      T** moment = data.moments;
      for (const AnyTensor& kept : slots_[i]->moments)
        *moment++ = launch.write<T>(*handle_of(kept));
      kernel.tensors.add(data, values.layout.numel());
    }
    launch.run(kernel);
    if (first_values != first) copy_on_device(op, *first, *first_values);

    for (OptimizerSlot* slot : slots_) {
      handle_of(slot->parameter)->storage->bump_version();
      ++slot->steps;
    }
  }

 private:
  static bool can_share_launch(const TensorState& a, const TensorState& b) {
    return a.dtype == b.dtype && a.device() == b.device() && a.layout.is_contiguous() &&
           b.layout.is_contiguous();
  }

  std::vector<OptimizerSlot*> slots_;
};

/// Puts each parameter that has a gradient into a batch, with its moments ready.
inline std::vector<UpdateBatch> gather_batches(std::vector<OptimizerSlot>& slots,
                                               std::size_t moment_count) {
  std::vector<UpdateBatch> batches;
  for (OptimizerSlot& slot : slots) {
    if (handle_of(slot.parameter)->grad == nullptr) continue;
    slot.moments_on_parameter_device(moment_count);

    auto batch = batches.begin();
    while (batch != batches.end() && !batch->try_add(slot)) ++batch;
    if (batch == batches.end()) batches.emplace_back(slot);
  }
  return batches;
}

}  // namespace devsel::detail
