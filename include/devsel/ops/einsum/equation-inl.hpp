#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/ops/einsum/equation.hpp>

namespace devsel::detail {

[[noreturn]] inline void reject_equation(std::string_view text, const std::string& problem) {
  fail<ShapeError>("einsum: \"{}\" {}", text, problem);
}

/// A term's labels, with `dots` digits in place of its "...".
inline std::string labels_of(std::string_view text, std::string term, int dots) {
  const std::size_t start = term.find("...");
  if (start != std::string::npos) term.erase(start, 3);

  for (const char letter : term) {
    const bool is_letter = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
    if (!is_letter) reject_equation(text, "may have only letters and one \"...\" in each term");
  }
  for (int d = 0; start != std::string::npos && d < dots; ++d)
    term.insert(start, 1, static_cast<char>('0' + d));
  return term;
}

/// With no "->", the output has the "..." and then, in order, the letters that occur once.
inline std::string implicit_output(std::string_view inputs) {
  std::string output = "...";
  for (char letter = 'A'; letter <= 'z'; ++letter) {
    if (std::count(inputs.begin(), inputs.end(), letter) == 1) output += letter;
  }
  return output;
}

DEVSEL_INLINE Equation parse_equation(std::string_view text, const std::vector<Shape>& shapes) {
  std::string compact{text};
  std::erase(compact, ' ');
  const std::size_t arrow = compact.find("->");
  const std::string left = compact.substr(0, arrow);
  if (const auto terms = static_cast<std::size_t>(std::count(left.begin(), left.end(), ',')) + 1;
      terms != shapes.size()) {
    reject_equation(text,
                    fmt::format("has {} terms, but there are {} operands", terms, shapes.size()));
  }

  Equation equation;
  std::map<char, std::int64_t> sizes;
  std::size_t start = 0;
  int most_dots = 0;
  for (const Shape& shape : shapes) {
    const std::string term = left.substr(start, left.find(',', start) - start);
    start += term.size() + 1;
    const int dots = shape.dim() - static_cast<int>(labels_of(text, term, 0).size());
    const std::string& labels = equation.inputs.emplace_back(labels_of(text, term, dots));
    if (labels.size() != shape.size())
      reject_equation(text, fmt::format("has the term \"{}\" for shape {}", term, shape));
    most_dots = std::max(most_dots, dots);

    for (std::size_t d = 0; d < labels.size(); ++d) {
      std::int64_t& size = sizes.try_emplace(labels[d], 1).first->second;
      if (size == 1) size = shape[d];
      if (shape[d] == shape[labels.find(labels[d])] && (shape[d] == 1 || shape[d] == size))
        continue;
      reject_equation(
          text,
          fmt::format("gives dimension {} of shape {} a label that has another size elsewhere", d,
                      shape));
    }
  }

  equation.output = labels_of(
      text, arrow == std::string::npos ? implicit_output(left) : compact.substr(arrow + 2),
      most_dots);
  for (const char label : equation.output) {
    if (!sizes.contains(label) || equation.output.find(label) != equation.output.rfind(label)) {
      reject_equation(text, fmt::format("has '{}' in its output twice, or in no input", label));
    }
    equation.output_shape.push_back(sizes[label]);
  }
  return equation;
}

}  // namespace devsel::detail
