#pragma once

// Reads the two kinds of Python expression in a .pt2 file: sympy's description of a size, as in
// "Mul(Integer(2), Symbol('s0', positive=True))", and a guard, as in "L['x'].size()[0] % 2 == 0".

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <devsel/graph/operator.hpp>
#include <devsel/graph/signature.hpp>
#include <devsel/io/common/scanner.hpp>
#include <devsel/io/common/text.hpp>

namespace devsel::detail::graph::pt2 {

class FormulaParser {
 public:
  /// Returns nothing if it uses any Python that this does not know.
  static std::optional<Expression> parse(std::string_view text) {
    FormulaParser parser{text};
    Expression formula = parser.operation(0);
    if (parser.has_failed_ || !parser.text_.is_at_end()) return std::nullopt;
    return formula;
  }

 private:
  /// This bounds the depth of the tree, and of the recursion that builds and evaluates it.
  static constexpr int max_terms = 500;

  explicit FormulaParser(std::string_view text) : text_{text} {}

  void require(bool is_met) { has_failed_ = has_failed_ || !is_met; }

  Expression operation(int least_precedence) {
    Expression left = term();
    while (!has_failed_) {
      const Infix* infix = std::ranges::find_if(
          infixes, [&](const Infix& each) { return text_.next_is(each.token); });
      if (infix == std::end(infixes) || infix->precedence < least_precedence) break;
      text_.take(infix->token);
      left = applied(infix->function, std::move(left));
      left.operands.push_back(operation(infix->precedence + 1));
    }
    return left;
  }

  static Expression applied(const char* function, Expression operand) {
    Expression result{function};
    result.operands.push_back(std::move(operand));
    return result;
  }

  Expression term() {
    require(++terms_ <= max_terms);
    if (has_failed_) return {};
    if (text_.accept("not ")) return applied("not_", operation(2));
    if (text_.accept("-")) return applied("neg", operation(6));
    if (text_.accept("Integer(") || text_.accept("(")) {
      Expression inner = operation(0);
      require(text_.accept(")"));
      return inner;
    }
    if (text_.accept("Symbol(")) {
      Expression symbol{quoted()};
      text_.take_bytes(text_.rest().find(')'));
      require(text_.accept(")"));
      return symbol;
    }
    if (text_.next_is("L[")) return input();

    const std::string_view word = text_.take_bytes(text_.rest().find_first_of("()+-*/%<>=!, "));
    if (text_.accept("(")) return call(word);
    const std::optional<Value> literal = parse_literal(word);
    require(literal &&
            (literal->get_if<std::int64_t>() != nullptr || literal->get_if<double>() != nullptr ||
             literal->get_if<bool>() != nullptr));
    return {{}, literal.value_or(Value{})};
  }

  /// As in "Max(", "math.floor(" and "torch.sym_float(".
  Expression call(std::string_view word) {
    Expression result{io::lowered(word.substr(word.find_last_of("._") + 1))};
    if (result.name == "pythonmod") result.name = "mod";
    result.operands.push_back(operation(0));
    while (!has_failed_ && text_.accept(",")) result.operands.push_back(operation(0));

    const auto known = result.operands.size() == 1
                           ? std::span<const std::string_view>{unary_functions}
                           : binary_functions;
    require(text_.accept(")") && std::ranges::find(known, result.name) != known.end());
    return result;
  }

  /// The variable for L['batch'].ids[0] is "[batch][ids][0]".
  Expression input() {
    std::string name;
    text_.take("L");
    while (!has_failed_ && !text_.rest().starts_with(".size()[")) {
      if (text_.take("[")) {
        name += "[" + (text_.next_is("'") ? quoted() : std::string{text_.take_digits()}) + "]";
        require(text_.accept("]"));
      } else if (text_.take(".")) {
        name +=
            fmt::format("[{}]", text_.take_bytes(text_.rest().find_first_of(".[()+-*/%<>=!, ")));
      } else {
        return {name};
      }
    }
    text_.take(".size()[");

    const std::optional<std::int64_t> dim = parse_integer(text_.take_digits());
    require(dim && text_.accept("]"));
    return {size_variable(name, dim.value_or(0))};
  }

  std::string quoted() {
    require(text_.accept("'"));
    const std::string_view inside = text_.take_bytes(text_.rest().find('\''));
    require(!inside.empty() && text_.accept("'"));
    return std::string{inside};
  }

  io::Scanner text_;
  int terms_ = 0;
  bool has_failed_ = false;
};

}  // namespace devsel::detail::graph::pt2
