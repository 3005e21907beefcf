#pragma once

// PyTorch's rules for the dtype in which two operands meet.

#include <cstdint>
#include <tuple>

#include <devsel/graph/graph.hpp>

namespace devsel::detail::graph {

struct OperandType {
  /// Within a kind of dtype, the operand with the higher priority decides.
  enum class Priority : std::uint8_t { number, scalar_tensor, tensor };

  DType dtype;
  Priority priority;
};

inline OperandType type_of(const Graph& graph, const Argument& argument) {
  using enum OperandType::Priority;
  if (argument.slot) {
    const Slot& slot = graph.slots[*argument.slot];
    if (slot.is_tensor) return {slot.dtype, slot.rank == 0 ? scalar_tensor : tensor};
    return {is_floating_point(slot.dtype) ? DType::float32 : slot.dtype, number};
  }
  if (argument.constant.get_if<bool>() != nullptr) return {DType::boolean, number};
  return {argument.constant.get_if<double>() != nullptr ? DType::float32 : DType::int64, number};
}

inline DType promoted(OperandType a, OperandType b) {
  const auto standing = [](OperandType type) {
    return std::tuple{is_floating_point(type.dtype), type.dtype != DType::boolean, type.priority,
                      element_size(type.dtype)};
  };
  if (standing(a) != standing(b)) return standing(a) > standing(b) ? a.dtype : b.dtype;
  return a.dtype == b.dtype ? a.dtype : DType::float32;  // float16 with bfloat16.
}

}  // namespace devsel::detail::graph
