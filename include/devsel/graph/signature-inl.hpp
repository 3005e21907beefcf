#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/graph/signature.hpp>

namespace devsel::detail::graph {

/// PyTorch allows an input's size to be `scale * variable + offset`.
struct LinearSize {
  const std::string* variable;
  std::int64_t offset;
  std::int64_t scale = 0;

  explicit LinearSize(const Expression& size) : variable{size.variable()} {
    const auto at = [&](std::int64_t value) {
      return size.evaluate(variable != nullptr ? Expression::Variables{{*variable, value}}
                                               : Expression::Variables{});
    };
    offset = read<std::int64_t>(at(0));
    scale = read<std::int64_t>(calculate("sub", at(1), offset));
  }

  std::string str() const {
    if (scale == 0) return std::to_string(offset);
    return (scale == 1 ? "" : fmt::format("{}*", scale)) + *variable +
           (offset == 0 ? "" : fmt::format("{:+}", offset));
  }
};

DEVSEL_INLINE std::string describe(const Input& input) {
  std::string sizes;
  for (const Expression& size : input.sizes)
    sizes += (sizes.empty() ? "" : ", ") + LinearSize{size}.str();
  return fmt::format("{} [{}]", input.dtype, sizes);
}

DEVSEL_INLINE std::string describe(Range range) {
  if (range.most == INT64_MAX) return fmt::format("at least {}", range.least);
  return fmt::format("from {} to {}", range.least, range.most);
}

/// Checks one input, and gives a value to each variable that first appears in it.
DEVSEL_INLINE void check_input(const Signature& signature, const Input& input,
                               const AnyTensor& given, Expression::Variables& known) {
  if (!given.defined()) fail<Error>("Exported: the input \"{}\" is undefined", input.name);
  if (given.dtype() != input.dtype) {
    fail<Error>("Exported: the input \"{}\" must be {}, but is {}; convert it with .to<T>()",
                input.name, input.dtype, given.dtype());
  }
  const auto reject = [&](std::string_view detail) {
    fail<ShapeError>("Exported: the input \"{}\" must be {}, but has shape {}{}", input.name,
                     describe(input), given.shape(), detail);
  };
  if (std::cmp_not_equal(given.dim(), input.sizes.size())) reject("");

  for (int d = 0; const Expression& formula : input.sizes) {
    const LinearSize size{formula};
    const std::int64_t actual = given.size(d);
    known[size_variable(input.name, d++)] = actual;
    if (size.scale == 0) {
      if (actual != size.offset)
        reject("; to let a size vary, export the model with dynamic_shapes");
      continue;
    }

    const Value beyond_offset = calculate("sub", actual, size.offset);
    if (read<bool>(calculate("mod", beyond_offset, size.scale))) reject("");
    const auto value = read<std::int64_t>(calculate("floordiv", beyond_offset, size.scale));
    const auto [place, is_new] = known.try_emplace(*size.variable, value);
    if (place->second != value)
      reject(fmt::format(", and an earlier size made {} {}", place->first, place->second));

    const auto range = signature.ranges.find(*size.variable);
    if (range != signature.ranges.end() &&
        (value < range->second.least || value > range->second.most)) {
      reject(fmt::format(", and {} must be {}", range->first, describe(range->second)));
    }
  }
  if (input.is_number && !is_floating_point(input.dtype))
    known[input.name] = given.item<std::int64_t>();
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

  for (const Guard& guard : guards) {
    if (read<bool>(guard.condition.evaluate(known))) continue;
    std::string shapes;
    for (std::size_t i = 0; i < inputs.size(); ++i)
      shapes += fmt::format(", {} is {}", inputs[i].name, given[i].shape());
    fail<ShapeError>("Exported: the model was exported for inputs where {}; but here{}", guard.text,
                     shapes.erase(0, 1));
  }
}

DEVSEL_INLINE std::string Signature::str() const {
  std::string text;
  for (const Input& input : inputs)
    text += fmt::format("input {}: {}\n", input.name, describe(input));
  for (const auto& [variable, range] : ranges)
    text += fmt::format("{} is {}\n", variable, describe(range));
  return text;
}

}  // namespace devsel::detail::graph
