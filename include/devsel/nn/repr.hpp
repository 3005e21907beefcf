#pragma once

#include <string>
#include <string_view>

#include <devsel/core/format.hpp>
#include <devsel/core/shape.hpp>
#include <devsel/core/size2d.hpp>

// A module's name and settings, as Python prints them.

namespace devsel::detail {

/// T's name as Python would show it: no namespaces, and no template arguments.
template <class T>
std::string bare_type_name() {
  std::string_view name = __PRETTY_FUNCTION__;
  name.remove_prefix(name.find("T = ") + 4);
  name = name.substr(0, name.find(';') != name.npos ? name.find(';') : name.rfind(']'));

  std::string bare;
  int nesting = 0;
  for (const char letter : name) {
    nesting += letter == '<' ? 1 : 0;
    if (nesting == 0) bare += letter;
    nesting -= letter == '>' ? 1 : 0;
  }
  return bare.substr(bare.rfind(':') + 1);
}

inline const char* python_bool(bool value) { return value ? "True" : "False"; }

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
