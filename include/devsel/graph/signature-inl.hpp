#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/graph/signature.hpp>

namespace devsel::detail::graph {

DEVSEL_INLINE std::string describe(DType dtype, const std::vector<Size>& sizes) {
  std::string text;
  for (const Size& size : sizes) text += (text.empty() ? "" : ", ") + size.text;
  return fmt::format("{} [{}]", dtype, text);
}

DEVSEL_INLINE std::string describe(const Input& input) {
  if (!input.is_number) return describe(input.dtype, input.sizes);
  return describe(input.dtype, {}) + (input.sizes.empty() ? "" : " = " + input.sizes.front().text);
}

DEVSEL_INLINE std::string describe(Range range) {
  if (range.most == INT64_MAX) return fmt::format("at least {}", range.least);
  if (range.least == INT64_MIN) return fmt::format("at most {}", range.most);
  return fmt::format("from {} to {}", range.least, range.most);
}

/// Gives the size's variable its value, if it has none yet. If `actual` does not fit, it returns
/// the end of the error message.
DEVSEL_INLINE std::optional<std::string> misfit(const Signature& signature, const Size& size,
                                                std::int64_t actual, Expression::Variables& known) {
  if (!size.offset) return std::nullopt;
  if (size.scale == 0) {
    if (actual == *size.offset) return std::nullopt;
    return "; to let a size vary, export the model with dynamic_shapes";
  }

  const Value beyond_offset = calculate("sub", actual, *size.offset);
  if (read<bool>(calculate("mod", beyond_offset, size.scale)))
    return fmt::format(", and no whole {} gives {}", size.variable, actual);

  const auto value = read<std::int64_t>(calculate("floordiv", beyond_offset, size.scale));
  const auto [place, is_new] = known.try_emplace(size.variable, value);
  if (place->second != value)
    return fmt::format(", and an earlier size made {} {}", size.variable, place->second);

  const Range range = signature.ranges.at(size.variable);
  if (value >= range.least && value <= range.most) return std::nullopt;
  return fmt::format(", and {} must be {}", size.variable, describe(range));
}

/// Checks one input, and gives a value to each variable that first appears in it.
DEVSEL_INLINE void check_input(const Signature& signature, const Input& input,
                               const AnyTensor& given, Expression::Variables& known) {
  if (!given.defined()) fail<Error>("Exported: the input \"{}\" is undefined", input.name);
  if (given.dtype() != input.dtype) {
    fail<Error>("Exported: the input \"{}\" must be {}, but is {}; convert it with .to<T>()",
                input.name, input.dtype, given.dtype());
  }
  const auto reject = [&](std::string_view found, std::string_view detail) {
    fail<ShapeError>("Exported: the input \"{}\" must be {}, but {}{}", input.name, describe(input),
                     found, detail);
  };
  if (std::cmp_not_equal(given.dim(), input.is_number ? 0 : input.sizes.size()))
    reject("has shape " + given.shape().str(), "");

  for (int d = 0; const Size& size : input.sizes) {
    const std::int64_t actual = input.is_number ? given.item<std::int64_t>() : given.size(d);
    known[input.is_number ? input.name : size_variable(input.name, d++)] = actual;
    if (const std::optional<std::string> detail = misfit(signature, size, actual, known)) {
      reject(input.is_number ? fmt::format("is {}", actual) : "has shape " + given.shape().str(),
             *detail);
    }
  }
}

DEVSEL_INLINE void Signature::check(const std::vector<AnyTensor>& given) const {
  if (given.size() != inputs.size()) {
    std::string names;
    for (const Input& input : inputs) names += (names.empty() ? "" : ", ") + input.name;
    fail<Error>("Exported: the model takes {} inputs ({}), but was given {}", inputs.size(), names,
                given.size());
  }

  Expression::Variables known;
  for (std::size_t i = 0; i < inputs.size(); ++i) check_input(*this, inputs[i], given[i], known);

  for (const Expression& guard : guards) {
    if (read<bool>(guard.evaluate(known))) continue;
    std::string found;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const std::string& name = inputs[i].name;
      found += known.contains(name) ? fmt::format(", {} is {}", name, known[name])
                                    : fmt::format(", {} has shape {}", name, given[i].shape());
    }
    fail<ShapeError>("Exported: the model was exported for inputs where {}; but here{}",
                     guard.str(), found.erase(0, 1));
  }
}

DEVSEL_INLINE std::string Signature::inputs_str() const {
  std::string text;
  for (const Input& input : inputs)
    text += fmt::format("input {}: {}\n", input.name, describe(input));
  return text;
}

DEVSEL_INLINE std::string Signature::conditions_str() const {
  std::string text;
  for (const auto& [variable, range] : ranges) {
    if (range.least != INT64_MIN || range.most != INT64_MAX)
      text += fmt::format("where {} is {}\n", variable, describe(range));
  }

  // A convolutional model has dozens.
  const std::size_t shown = std::min<std::size_t>(guards.size(), 4);
  for (std::size_t i = 0; i < shown; ++i) text += fmt::format("where {}\n", guards[i].str());
  if (shown < guards.size()) text += fmt::format("and {} more conditions\n", guards.size() - shown);
  return text;
}

}  // namespace devsel::detail::graph
