#pragma once

#include <devsel/core/config.hpp>

#include <fmt/format.h>
#include <concepts>
#include <string_view>
#include <type_traits>

#include <devsel/core/dtype.hpp>
#include <devsel/core/printable.hpp>

namespace devsel::detail {

/// Formats a value as its `str()` or `to_string()`, with a string's width and alignment options.
struct TextFormatter : fmt::formatter<fmt::string_view> {
  template <class T, class Context>
  auto format(const T& value, Context& context) const {
    if constexpr (std::is_enum_v<T>) {
      return formatter::format(to_string(value), context);
    } else {
      return formatter::format(value.str(), context);
    }
  }
};

/// Throws `Exception` with a formatted message.
template <class Exception, class... Args>
[[noreturn]] DEVSEL_COLD void fail(fmt::format_string<const Args&...> message,
                                   const Args&... arguments) {
  throw Exception(fmt::format(message, arguments...));
}

}  // namespace devsel::detail

template <std::derived_from<devsel::detail::Printable> T>
struct fmt::formatter<T, char> : devsel::detail::TextFormatter {};

// Without this, <fmt/ranges.h> would add a second formatter for iterable types such as Shape.
FMT_BEGIN_NAMESPACE
template <class T, class Char>
struct is_range;  // NOLINT(readability-identifier-naming)

template <std::derived_from<devsel::detail::Printable> T>
struct is_range<T, char> : std::false_type {};
FMT_END_NAMESPACE

template <devsel::HalfPrecision T>
struct fmt::formatter<T, char> : fmt::formatter<float> {};

template <>
struct fmt::formatter<devsel::DType> : devsel::detail::TextFormatter {};
