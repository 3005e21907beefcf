#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <devsel/core/format.hpp>
#include <devsel/core/shape.hpp>

namespace devsel::detail {

/// An einsum equation, with a letter for each dimension. The dimensions that "..." stands for are
/// digits, counted from the last.
struct Equation {
  std::vector<std::string> inputs;
  std::string output;
  Shape output_shape;
};

/// Throws unless the equation is valid, and fits operands of these shapes.
Equation parse_equation(std::string_view text, const std::vector<Shape>& shapes);

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/einsum/equation-inl.hpp>
#endif
