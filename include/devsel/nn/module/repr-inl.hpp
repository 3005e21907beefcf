#pragma once

#include <string>
#include <string_view>

#include <devsel/core/format.hpp>
#include <devsel/core/shape.hpp>
#include <devsel/nn/module/repr.hpp>

namespace devsel::detail {

DEVSEL_INLINE std::string bare_name_in(std::string_view name) {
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

DEVSEL_INLINE std::string python_float(double value) {
  const std::string text = fmt::format("{}", value);
  const bool looks_whole = text.find_first_not_of("-0123456789") == std::string::npos;
  return looks_whole ? text + ".0" : text;
}

DEVSEL_INLINE std::string python_tuple(const Shape& values) {
  const std::string list = values.str();
  return '(' + list.substr(1, list.size() - 2) + (values.dim() == 1 ? ",)" : ")");
}

}  // namespace devsel::detail
