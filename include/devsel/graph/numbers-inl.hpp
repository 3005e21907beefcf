#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include <devsel/graph/numbers.hpp>

namespace devsel::detail::graph {

template <class T>
std::optional<Value> compared(std::string_view function, T a, T b) {
  if (function == "eq") return a == b;
  if (function == "ne") return a != b;
  if (function == "lt") return a < b;
  if (function == "le") return a <= b;
  if (function == "gt") return a > b;
  if (function == "ge") return a >= b;
  if (function == "max") return std::max(a, b);
  if (function == "min") return std::min(a, b);
  return std::nullopt;
}

DEVSEL_INLINE Value calculate_reals(std::string_view function, double a, double b) {
  if (auto result = compared(function, a, b)) return *result;
  if (function == "add") return a + b;
  if (function == "sub") return a - b;
  if (function == "mul") return a * b;
  if (function == "pow") return std::pow(a, b);
  if (function == "truediv") return a / b;
  const double quotient = std::floor(a / b);
  return function == "floordiv" ? quotient : a - (quotient * b);
}

DEVSEL_INLINE Value calculate_integers(std::string_view function, std::int64_t a, std::int64_t b) {
  if (auto result = compared(function, a, b)) return *result;

  std::int64_t result = 0;
  bool fails = false;
  if (function == "add") {
    fails = __builtin_add_overflow(a, b, &result);
  } else if (function == "sub") {
    fails = __builtin_sub_overflow(a, b, &result);
  } else if (function == "mul") {
    fails = __builtin_mul_overflow(a, b, &result);
  } else if (function == "pow") {
    result = item_as<std::int64_t>(std::pow(static_cast<double>(a), static_cast<double>(b)));
  } else if (fails = b == 0 || a == INT64_MIN; !fails) {
    const std::int64_t quotient = (a / b) - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
    result = function == "floordiv" ? quotient : (a % b) + (quotient == a / b ? 0 : b);
  }
  if (fails) fail<ShapeError>("the size {}({}, {}) cannot be computed", function, a, b);
  return result;
}

DEVSEL_INLINE Value calculate(std::string_view function, const Value& a, const Value& b) {
  if (function == "and_" || function == "or_") {
    const auto x = read<std::int64_t>(a);
    const auto y = read<std::int64_t>(b);
    const std::int64_t bits = function == "and_" ? x & y : x | y;
    const bool is_logical = a.get_if<bool>() != nullptr && b.get_if<bool>() != nullptr;
    return is_logical ? Value{bits != 0} : Value{bits};
  }

  if (function == "lshift" || function == "rshift") {
    return calculate(function == "lshift" ? "mul" : "floordiv", a,
                     calculate("pow", std::int64_t{2}, b));
  }

  const bool is_real = a.get_if<double>() != nullptr || b.get_if<double>() != nullptr ||
                       function == "truediv" || (function == "pow" && read<double>(b) < 0);
  if (is_real) return calculate_reals(function, read<double>(a), read<double>(b));
  return calculate_integers(function, read<std::int64_t>(a), read<std::int64_t>(b));
}

DEVSEL_INLINE Value calculate(std::string_view function, const Value& x) {
  if (function == "pos") return x;
  if (function == "neg") return calculate("sub", std::int64_t{0}, x);
  if (function == "abs") return calculate("max", x, calculate("neg", x));
  if (function == "not_") return !read<bool>(x);

  const auto real = read<double>(x);
  if (function == "float") return real;
  if (function == "sqrt") return std::sqrt(real);
  if (x.get_if<double>() == nullptr) return read<std::int64_t>(x);
  if (function == "floor") return item_as<std::int64_t>(std::floor(real));
  if (function == "ceil") return item_as<std::int64_t>(std::ceil(real));
  return item_as<std::int64_t>(function == "round" ? std::nearbyint(real) : real);
}

}  // namespace devsel::detail::graph
