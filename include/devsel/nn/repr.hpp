#pragma once

#include <string>

#include <devsel/core/format.hpp>
#include <devsel/core/shape.hpp>
#include <devsel/core/size2d.hpp>

// Settings as Python prints them, for a module's extra_repr.

namespace devsel::detail {

inline std::string python_float(double value) {
  const std::string text = fmt::format("{}", value);
  const bool looks_whole = text.find_first_not_of("-0123456789") == std::string::npos;
  return looks_whole ? text + ".0" : text;
}

inline std::string python_tuple(const Shape& values) {
  const std::string list = values.str();
  return "(" + list.substr(1, list.size() - 2) + (values.dim() == 1 ? ",)" : ")");
}

/// One integer where it serves both axes, as it would usually have been written.
inline std::string python_size(Size2d size) {
  return size.height == size.width ? std::to_string(size.height) : size.str();
}

}  // namespace devsel::detail
