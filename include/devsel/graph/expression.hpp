#pragma once

#include <algorithm>
#include <climits>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/graph/numbers.hpp>

namespace devsel::detail::graph {

/// One of Python's operators.
struct Infix {
  std::string_view token;
  const char* function;
  int precedence;
};

/// A token comes before any that it starts with.
inline constexpr Infix infixes[] = {{"or", "or_", 0},      {"and", "and_", 1},  {"==", "eq", 3},
                                    {"!=", "ne", 3},       {"<=", "le", 3},     {">=", "ge", 3},
                                    {"<", "lt", 3},        {">", "gt", 3},      {"+", "add", 4},
                                    {"-", "sub", 4},       {"**", "pow", 6},    {"*", "mul", 5},
                                    {"//", "floordiv", 5}, {"/", "truediv", 5}, {"%", "mod", 5}};

/// A formula in the sizes of a model's inputs.
struct Expression {
  using Variables = std::map<std::string, std::int64_t, std::less<>>;

  /// Of a variable, or with operands, of a function that `calculate` knows.
  std::string name = {};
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

  /// As Python would write it, in parentheses if its operator binds less than `least_precedence`.
  std::string str(int least_precedence = 0) const {
    if (name.empty()) return constant.is_none() ? "None" : number_str();
    if (operands.empty()) return name;
    if (name == "neg") return "-" + operands.front().str(INT_MAX);

    const Infix* infix = std::ranges::find(infixes, name, &Infix::function);
    const bool is_call = infix == std::end(infixes);
    std::string text = operands.front().str(is_call ? 0 : infix->precedence);
    for (const Expression& operand : std::span{operands}.subspan(1)) {
      text += is_call ? ", " + operand.str()
                      : fmt::format(" {} {}", infix->token, operand.str(infix->precedence + 1));
    }
    if (is_call) return fmt::format("{}({})", name, text);
    return infix->precedence < least_precedence ? "(" + text + ")" : text;
  }

 private:
  std::string number_str() const {
    const auto* real = constant.get_if<double>();
    return real != nullptr ? fmt::format("{}", *real)
                           : std::to_string(read<std::int64_t>(constant));
  }
};

}  // namespace devsel::detail::graph
