#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <devsel/graph/numbers.hpp>

namespace devsel::detail::graph {

/// A formula in the sizes of a model's inputs.
struct Expression {
  using Variables = std::map<std::string, std::int64_t, std::less<>>;

  std::string name =
      {};               ///< Of a variable, or with operands, of a function that `calculate` knows.
  Value constant = {};  ///< If there is no name.
  std::vector<Expression> operands = {};

  bool is_variable() const { return !name.empty() && operands.empty(); }

  /// Its first variable, or null.
  const std::string* variable() const {
    if (is_variable()) return &name;
    for (const Expression& operand : operands) {
      if (const std::string* found = operand.variable()) return found;
    }
    return nullptr;
  }

  Value evaluate(const Variables& variables) const {
    if (name.empty()) return constant;
    if (operands.empty()) {
      const auto found = variables.find(name);
      if (found == variables.end()) fail<ShapeError>("the inputs do not determine {}", name);
      return found->second;
    }

    Value result = operands.front().evaluate(variables);
    if (operands.size() == 1) return calculate(name, result);
    for (const Expression& operand : std::span{operands}.subspan(1)) {
      // As in Python, `and` and `or` stop early, which may avoid a division by zero.
      if ((name == "and_" || name == "or_") && read<bool>(result) == (name == "or_")) break;
      result = calculate(name, result, operand.evaluate(variables));
    }
    return result;
  }
};

}  // namespace devsel::detail::graph
