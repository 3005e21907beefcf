#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <devsel/graph/aten/control.hpp>
#include <devsel/graph/interpreter.hpp>
#include <devsel/graph/numbers.hpp>

namespace devsel::detail::graph::aten {

/// Python's operators and functions on numbers, as in "_operator.mul" and "torch.sym_max".
DEVSEL_INLINE void add_python_numbers(Table& table) {
  const auto add = [&](std::string_view function, const char* parameters, Kernel kernel) {
    const std::string_view bare = function.substr(0, function.find('_'));
    const std::string signature =
        fmt::format("_operator.{0}|math.{0}|builtins.{0}|torch.sym_{1}|torch._sym_{1}({2})",
                    function, bare, parameters);
    table.add_kernel(signature, std::move(kernel)).is_positional = true;
  };
  for (const std::string_view function : binary_functions) {
    add(function, "a, b", [function](OpCall& call) {
      give(call, calculate(function, call.at<Value>(0), call.at<Value>(1)));
    });
  }
  for (const std::string_view function : unary_functions) {
    add(function, "a",
        [function](OpCall& call) { give(call, calculate(function, call.at<Value>(0))); });
  }
  table.untyped("torch.sym_ite(b, t, f)",
                [](bool condition, const Value& a, const Value& b) { return condition ? a : b; });
}

DEVSEL_INLINE void add_assertions(Table& table) {
  constexpr auto require = [](bool holds, const std::string& message) {
    if (!holds) fail<Error>("the model's check failed: {}", message);
  };
  table.untyped("_assert_scalar|_assert_async(self, assert_msg='_assert')", require);

  using Limit = std::optional<Int>;
  table.untyped("sym_constrain_range|sym_constrain_range_for_size(size, min=None, max=None)",
                [](Int size, Limit low, Limit high) {
                  if (size < low.value_or(INT64_MIN) || size > high.value_or(INT64_MAX))
                    fail<ShapeError>(
                        "the size {} is outside the range that the model was exported for", size);
                });

  // The interpreter checks every dtype, and no op depends on PyTorch's strides.
  table.untyped("_assert_tensor_metadata(a, size=None, stride=None)", [](Any x, const Value& size,
                                                                         const Value& /*stride*/) {
    if (size.is_none() || x.shape() == read<Shape>(size)) return;
    fail<ShapeError>("the model expects shape {} here, not {}", read<Shape>(size), x.shape());
  });
}

DEVSEL_INLINE void add_control(Table& table) {
  add_python_numbers(table);
  add_assertions(table);

  table.untyped("sym_size|size(self, dim)", [](Any x, Int dim) { return x.size(dim); });
  table.untyped("sym_numel|numel(self)", [](Any x) { return x.numel(); });
  table.untyped("is_nonzero(self)", [](bool x) { return x; });
  table.untyped("item|_local_scalar_dense(self)", [](Any x) { return number_in(x); });

  table.untyped("higher_order.cond(pred, true_fn, false_fn, operands)",
                [](bool condition, const Value& if_true, const Value& if_false,
                   const Value::List& operands, const OpCall& call) {
                  const auto& branch =
                      held<Value::Subgraph>(condition ? if_true : if_false, "a graph");
                  return run(*branch, operands, call.device(), call.frame.observer);
                });
}

}  // namespace devsel::detail::graph::aten
