#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <charconv>

#include <devsel/graph/operator.hpp>
#include <devsel/io/common/scanner.hpp>

namespace devsel::detail::graph {

DEVSEL_INLINE std::optional<Value> parse_literal(std::string_view text) {
  if (text == "None") return Value{};
  if (text == "True" || text == "False") return text == "True";
  if (text == "[]") return Value::List{};
  if (text.size() >= 2 && text.front() == '\'' && text.back() == '\'') {
    return std::string{text.substr(1, text.size() - 2)};
  }

  const char* start = text.data();
  const char* end = start + text.size();
  const auto is_whole = [&](std::from_chars_result read) {
    return read.ptr == end && read.ec == std::errc{};
  };
  if (std::int64_t integer = 0; is_whole(std::from_chars(start, end, integer))) return integer;
  if (double real = 0; is_whole(std::from_chars(start, end, real))) return real;
  return std::nullopt;
}

DEVSEL_INLINE Operator::Operator(std::string_view signature) {
  io::Scanner text{signature};
  const auto expect = [&](bool is_met) {
    if (is_met) return;
    fail<Error>(R"~(register_op: "{}" is not a signature such as "mylib.scale(x, factor=2.0)")~",
                signature);
  };
  const auto word = [&] {
    text.skip_spaces();
    const std::string_view found = text.take_bytes(text.rest().find_first_of("|(,=) "));
    expect(!found.empty());
    return found;
  };

  names.emplace_back(word());
  while (text.accept("|")) names.emplace_back(word());
  expect(text.accept("("));

  for (bool is_first = true; !text.accept(")"); is_first = false) {
    expect(is_first || text.accept(","));
    Parameter parameter{std::string{word()}};
    expect(!position_of(parameter.name));
    const bool is_fixed = text.accept("==");
    if (is_fixed || text.accept("=")) {
      parameter.fallback = parse_literal(word());
      expect(parameter.fallback.has_value());
    }
    (is_fixed ? fixed : parameters).push_back(std::move(parameter));
  }
  expect(text.is_at_end());
}

DEVSEL_INLINE std::optional<std::size_t> Operator::position_of(std::string_view parameter) const {
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].name == parameter) return i;
  }
  return std::nullopt;
}

}  // namespace devsel::detail::graph
