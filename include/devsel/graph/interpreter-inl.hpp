#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <devsel/autograd/grad_mode.hpp>
#include <devsel/autograd/widening.hpp>
#include <devsel/graph/interpreter.hpp>

namespace devsel::detail::graph {

/// Whether `b` is, or lists, a tensor in the memory of `a`.
DEVSEL_INLINE bool share_storage(const AnyTensor& a, const Value& b) {
  if (const auto* list = b.get_if<Value::List>())
    return std::ranges::any_of(*list, [&](const Value& item) { return share_storage(a, item); });
  const auto* tensor = b.get_if<AnyTensor>();
  return tensor != nullptr && handle_of(a)->storage == handle_of(*tensor)->storage;
}

/// Runs a kernel for float or int32 on narrow tensors, and narrows its results.
DEVSEL_INLINE void run_widened(OpCall& call) {
  Frame& frame = call.frame;
  Widening widening;

  std::vector<std::pair<SlotIndex, Value>> originals;
  for (const Argument& argument : call.node.arguments) {
    const auto* tensor = frame[argument].get_if<AnyTensor>();
    if (!argument.slot || tensor == nullptr || !is_half_precision(tensor->dtype())) continue;
    const AnyTensor wide{widening.widen(handle_of(*tensor))};
    originals.emplace_back(*argument.slot, std::exchange(frame.values[*argument.slot], wide));
  }
  call.node.kernel(call);
  for (auto& [slot, value] : originals) frame.values[slot] = std::move(value);

  frame.results.resize(call.node.results.size());
  for (std::size_t i = 0; i < frame.results.size(); ++i) {
    const auto* result = frame.results[i].get_if<AnyTensor>();
    const std::optional<SlotIndex>& slot = call.node.results[i];
    if (result == nullptr) continue;

    const DType dtype = slot ? frame.graph.slots[*slot].dtype : result->dtype();
    const bool rounds = result->dtype() == DType::float32 && compute_dtype(dtype) == DType::float32;
    frame.results[i] =
        rounds ? AnyTensor{widening.narrow(handle_of(*result), dtype)} : cast(*result, dtype);
  }
}

DEVSEL_INLINE void run_kernel(OpCall& call) {
  call.node.widens ? run_widened(call) : call.node.kernel(call);
}

/// Runs the node's op out of place, and copies its result into its first argument.
DEVSEL_INLINE void overwrite_first_argument(OpCall& call) {
  Value& place = call.frame.values[call.node.arguments.front().slot.value_or(0)];
  const auto target = read<AnyTensor>(place);

  // The op may save its argument for backward.
  if (is_grad_enabled() && is_floating_point(target.dtype())) place = target.clone();
  run_kernel(call);
  place = target;

  call.frame.results.resize(1);
  Value& result = call.frame.results.front();
  result = target.copy_(cast(read<AnyTensor>(result), target.dtype()));
}

/// The same values, with their dimensions in memory in PyTorch's order. Then every view that
/// PyTorch took of them is a view here.
DEVSEL_INLINE AnyTensor in_pytorch_order(const AnyTensor& x, const std::optional<Layout>& example) {
  if (!example || example->dim() != x.dim() || example->is_contiguous()) return x.contiguous();

  Shape order = x.shape();
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) {
    return example->strides[a] > example->strides[b];
  });
  Shape inverse = order;
  for (int d = 0; d < order.dim(); ++d) inverse[order[d]] = d;
  return x.permute(order).contiguous().permute(inverse);
}

DEVSEL_INLINE AnyTensor with_aliasing(const Frame& frame, const Node& node, const Slot& slot,
                                      AnyTensor result) {
  const auto is_shared = [&](const Argument& argument) {
    return share_storage(result, frame[argument]);
  };
  if (node.aliasing == Aliasing::forbidden) {
    if (std::ranges::any_of(node.arguments, is_shared)) result = result.clone();
    return slot.is_written ? in_pytorch_order(result, slot.example) : result;
  }
  if (result.numel() == 0 || is_shared(node.arguments.front())) return result;

  throw Error(node.op->is_registered
                  ? "an in-place op must change its first argument, and return that"
                  : "the model writes through a view, which needs the strides that it was exported "
                    "with; pass contiguous inputs, or export it with run_decompositions()");
}

/// Later kernels were chosen for the types that the graph states, so those must hold. A rank need
/// not, since `squeeze` removes a batch of one.
DEVSEL_INLINE void check_result(const Slot& slot, const Value& result) {
  const auto* tensor = result.get_if<AnyTensor>();
  if (slot.is_tensor != (tensor != nullptr)) {
    fail<Error>("its result \"{}\" is {}, which the graph does not expect", slot.name,
                result.kind());
  }
  if (tensor != nullptr && tensor->dtype() != slot.dtype)
    fail<Error>("its result is {}, but the graph expects {}", tensor->dtype(), slot.dtype);
}

DEVSEL_INLINE void run_node(Frame& frame, const Node& node) {
  const GradMode mode{node.grad_mode.value_or(is_grad_enabled())};
  OpCall call{frame, node};
  if (node.update == Update::overwrites) {
    overwrite_first_argument(call);
  } else {
    run_kernel(call);
  }

  frame.results.resize(node.results.size());
  for (std::size_t i = 0; i < node.results.size(); ++i) {
    const std::optional<SlotIndex>& index = node.results[i];
    if (!index) continue;

    Value& result = frame.results[i];
    const Slot& slot = frame.graph.slots[*index];
    if (node.update == Update::replaces) result = cast(read<AnyTensor>(result), slot.dtype);
    check_result(slot, result);
    if (slot.is_tensor && node.aliasing != Aliasing::either)
      result = with_aliasing(frame, node, slot, read<AnyTensor>(result));
    if (const auto* tensor = result.get_if<AnyTensor>(); node.detaches && tensor != nullptr)
      result = tensor->detach();
    frame.values[*index] = result;
  }
}

/// The error's message, with the node's place in the user's Python.
DEVSEL_INLINE std::string located(const Error& error, const Node& node) {
  return fmt::format("{}\n  in {}{}{}", error.what(), node.target,
                     node.source.empty() ? "" : ", at ", node.source);
}

DEVSEL_INLINE std::vector<Value> run(const Graph& graph, std::vector<Value> inputs, Device device,
                                     const Observer& observer) {
  if (inputs.size() != graph.inputs.size()) {
    fail<Error>("the graph takes {} values, but was given {}", graph.inputs.size(), inputs.size());
  }
  Frame frame{graph, device, observer, std::vector<Value>(graph.slots.size())};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    check_result(graph.slots[graph.inputs[i]], inputs[i]);
    frame.values[graph.inputs[i]] = std::move(inputs[i]);
  }

  for (const Node& node : graph.nodes) {
    try {
      run_node(frame, node);
    } catch (const ShapeError& error) {
      throw ShapeError{located(error, node)};
    } catch (const DeviceError& error) {
      throw DeviceError{located(error, node)};
    } catch (const OutOfMemory& error) {
      throw OutOfMemory{located(error, node)};
    } catch (const Error& error) {
      throw Error{located(error, node)};
    }
    if (observer) observer(node, frame.results);
    frame.results.clear();
    for (const SlotIndex slot : node.last_uses) frame.values[slot] = {};
  }

  std::vector<Value> outputs;
  outputs.reserve(graph.outputs.size());
  for (const Argument& output : graph.outputs) outputs.push_back(frame[output]);
  return outputs;
}

}  // namespace devsel::detail::graph
