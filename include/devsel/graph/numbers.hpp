#pragma once

// Python's arithmetic on the sizes and other numbers in a graph.

#include <string_view>

#include <devsel/graph/conversion.hpp>

namespace devsel::detail::graph {

/// The functions that `calculate` knows, under Python's names. The first take two numbers.
inline constexpr std::string_view binary_functions[] = {
    "add", "sub", "mul", "truediv", "floordiv", "mod",  "pow", "max",    "min",   "eq",
    "ne",  "lt",  "le",  "gt",      "ge",       "and_", "or_", "lshift", "rshift"};
inline constexpr std::string_view unary_functions[] = {
    "neg", "pos", "abs", "not_", "floor", "ceil", "trunc", "int", "round", "float", "sqrt"};

/// Integers stay integers, as in Python. One that overflows, or is divided by zero, is an error.
Value calculate(std::string_view function, const Value& a, const Value& b);
Value calculate(std::string_view function, const Value& x);

}  // namespace devsel::detail::graph

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/numbers-inl.hpp>
#endif
