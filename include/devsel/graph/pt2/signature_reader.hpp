#pragma once

// Reads what a model takes from its caller: the inputs' sizes, their ranges, and the guards.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <devsel/graph/pt2/containers.hpp>
#include <devsel/graph/pt2/formulas.hpp>
#include <devsel/graph/pt2/problems.hpp>
#include <devsel/graph/signature.hpp>

namespace devsel::detail::graph::pt2 {

/// How often a variable occurs, or more than once if the formula is not linear.
inline int degree_of(const Expression& formula) {
  if (formula.operands.empty()) return formula.is_variable() ? 1 : 0;
  int degree = formula.name == "add" || formula.name == "mul" ? 0 : 2;
  for (const Expression& operand : formula.operands) degree += degree_of(operand);
  return degree;
}

inline Size read_size(const Json& record) {
  if (const Json* fixed = record.find("as_int"))
    return {std::to_string(fixed->integer()), "", 0, fixed->integer()};

  const auto formula = FormulaParser::parse(record["as_expr"]["expr_str"].text());
  if (!formula) return {"?"};
  if (degree_of(*formula) > 1) return {printable(formula->str())};

  const std::string variable = formula->variable() != nullptr ? *formula->variable() : "";
  const Value offset = formula->evaluate({{variable, 0}});
  const Value scale = calculate("sub", formula->evaluate({{variable, 1}}), offset);
  return {printable(formula->str()), printable(variable), read<std::int64_t>(scale),
          read<std::int64_t>(offset)};
}

/// `tensor` is an entry of the graph's "tensor_values".
inline std::vector<Size> read_sizes(const Json& tensor) {
  std::vector<Size> sizes;
  const Json::Items& records = tensor["sizes"].items();
  if (records.size() > max_dims) return sizes;  // That is a problem already.
  for (const Json& record : records) sizes.push_back(read_size(record));
  return sizes;
}

class SignatureReader {
 public:
  void add(Input input) {
    for (const Size& size : input.sizes) {
      if (size.scale != 0) signature_.ranges[size.variable] = {};
    }
    leaves_.push_back({input.name});
    signature_.inputs.push_back(std::move(input));
  }

  /// An argument that is part of the graph, such as {"as_int": 3}.
  void add_constant(const Json& argument) {
    const Json* integer = argument.find("as_int");
    leaves_.push_back({{}, integer != nullptr ? Value{integer->integer()} : Value{}});
  }

  Signature finish(const Json& model, const Containers& containers, Problems& problems) && {
    read_ranges(model["range_constraints"]);
    const Json* guards = model.find("guards_code");
    if (guards == nullptr || guards->items().empty()) return std::move(signature_);

    // A formula takes some fifty times the memory of its text.
    constexpr std::size_t max_bytes = std::size_t{4} << 20;
    std::size_t bytes = 0;
    for (const Json& guard : guards->items()) bytes += guard.text().size();
    if (bytes > max_bytes)
      model.file().reject("its guards have {} bytes, and the limit is {}", bytes, max_bytes);

    positions_ = containers.input_positions();
    for (const Json& guard : guards->items()) read_guard(guard.text(), problems);
    return std::move(signature_);
  }

 private:
  void read_ranges(const Json& ranges) {
    for (const auto& [name, stated] : ranges.members()) {
      const auto range = signature_.ranges.find(name);
      if (range == signature_.ranges.end()) continue;

      // PyTorch traces as if a size were at least 2, and then admits any.
      const Json* least = stated.find("min_val");
      if (least != nullptr && least->integer() > 2) range->second.least = least->integer();
      if (const Json* most = stated.find("max_val")) range->second.most = most->integer();
    }
  }

  void read_guard(const std::string& text, Problems& problems) {
    // No op depends on PyTorch's strides.
    if (io::contains(text, ".stride()") || io::contains(text, ".storage_offset()")) return;

    std::optional<Expression> condition = FormulaParser::parse(text);
    if (condition && resolve(*condition)) return signature_.guards.push_back(std::move(*condition));
    problems.add(fmt::format("it holds only where {}, which devsel cannot check; export it with "
                             "fixed sizes",
                             printable(text)),
                 "");
  }

  /// Turns "[batch][0].size(1)" into the input's name and the size, and so for each variable.
  bool resolve(Expression& formula) const {
    if (!formula.is_variable()) {
      return std::ranges::all_of(formula.operands, [&](Expression& part) { return resolve(part); });
    }

    const std::size_t end = formula.name.rfind(']') + 1;
    const std::string path = formula.name.substr(0, end);
    for (const std::string& spelling : {path, "*" + path}) {
      const auto found = positions_.find(spelling);
      if (found == positions_.end() || found->second >= leaves_.size()) continue;

      const std::string size = formula.name.substr(end);
      formula = leaves_[found->second];
      if (formula.is_variable()) formula.name += size;
      return formula.is_variable() || !formula.constant.is_none();
    }
    return false;
  }

  Signature signature_;
  std::vector<Expression> leaves_;  ///< Each of Python's inputs, as a variable or a constant.
  std::map<std::string, std::size_t> positions_;
};

}  // namespace devsel::detail::graph::pt2
