#pragma once

#include <string>
#include <string_view>

#include <devsel/core/shape.hpp>
#include <devsel/core/size2d.hpp>

// A module's name and settings, as Python prints them.

namespace devsel::detail {

/// The type's name in a __PRETTY_FUNCTION__ string that ends in "[with T = type]", without
/// namespaces or template arguments.
std::string bare_name_in(std::string_view name);

/// T's name as Python would show it.
template <class T>
std::string bare_type_name() {
  return bare_name_in(__PRETTY_FUNCTION__);
}

inline const char* python_bool(bool value) { return value ? "True" : "False"; }

std::string python_float(double value);

std::string python_tuple(const Shape& values);

/// Formats a size as one integer if it is the same along every axis, as it is usually written.
template <class Size>
std::string python_size(const Size& size) {
  return size == size[0] ? std::to_string(size[0]) : size.str();
}

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/nn/module/repr-inl.hpp>
#endif
