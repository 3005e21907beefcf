#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <devsel/graph/aten/control.hpp>
#include <devsel/graph/interpreter.hpp>
#include <devsel/graph/numbers.hpp>

namespace devsel::detail::graph::aten {

/// The functions on numbers that PyTorch can save.
DEVSEL_INLINE void add_python_numbers(Table& table) {
  const auto add = [&](std::string_view prefix, std::string_view function, bool is_binary) {
    const auto kernel = [function, is_binary](OpCall& call) {
      const auto a = call.at<Value>(0);
      give(call, is_binary ? calculate(function, a, call.at<Value>(1)) : calculate(function, a));
    };
    const std::string signature =
        fmt::format("{}{}({})", prefix, function, is_binary ? "a, b" : "a");
    table.add_kernel(signature, kernel).is_positional = true;
  };
  for (const char* function : {"add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lshift",
                               "rshift", "eq", "ne", "lt", "le", "gt", "ge", "and_", "or_"}) {
    add("_operator.", function, true);
  }
  for (const char* function : {"max", "min"}) add("torch.sym_", function, true);
  add("_operator.", "neg", false);
  for (const char* function : {"int", "float"}) add("torch.sym_", function, false);
  add("math.", "trunc", false);
  add("torch._sym_", "sqrt", false);

  table.untyped("torch.sym_not(a)", [](bool holds) { return !holds; });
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
