#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <devsel/cpu/update.hpp>
#include <devsel/tensor/factories.hpp>
#include <devsel/tensor/in_place.hpp>

namespace devsel::detail {

/// A parameter, and what an optimiser remembers about it.
struct OptimizerSlot {
  AnyTensor parameter;
  std::int64_t steps = 0;
  std::vector<AnyTensor> moments = {};

  /// Zeros at first. They follow the parameter when its module moves.
  const std::vector<AnyTensor>& moments_beside_parameter(std::size_t count) {
    while (moments.size() < count) {
      const Handle zeros =
          allocate("optimizer", parameter.shape(), parameter.dtype(), parameter.device());
      fill_with_float("optimizer", *zeros, 0);
      moments.emplace_back(zeros);
    }
    for (AnyTensor& moment : moments) moment = moment.to(parameter.device());
    return moments;
  }
};

/// Parameters that one launch can update.
class UpdateBatch {
 public:
  explicit UpdateBatch(OptimizerSlot& first) : slots_{&first} {}

  DType dtype() const { return slots_.front()->parameter.dtype(); }

  /// The number of the step to be taken, from 1.
  std::int64_t step() const { return slots_.front()->steps + 1; }

  /// Returns false if the parameter needs another launch.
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
    // Only a parameter that is alone in its batch can be strided.
    const Handle& first = handle_of(slots_.front()->parameter);
    const Handle first_values = packed(op, first);

    std::vector<Handle> grads;
    grads.reserve(slots_.size());
    for (const auto* slot : slots_) grads.push_back(packed(op, handle_of(slot->parameter)->grad));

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
    slot.moments_beside_parameter(moment_count);

    auto batch = batches.begin();
    while (batch != batches.end() && !batch->try_add(slot)) ++batch;
    if (batch == batches.end()) batches.emplace_back(slot);
  }
  return batches;
}

}  // namespace devsel::detail
