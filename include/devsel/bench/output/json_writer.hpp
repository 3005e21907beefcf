#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <devsel/backend/common/math.hpp>
#include <devsel/core/format.hpp>
#include <devsel/core/json_string.hpp>

namespace devsel::detail::bench {

/// A JSON value, stored as text. A container of containers is written with one item on each line.
class Json {
 public:
  using Member = std::pair<std::string_view, Json>;

  /// Constructs JSON's null.
  Json() = default;
  Json(const std::string& text) : text_{json_string(text)} {}

  template <class Number>
    requires std::is_arithmetic_v<Number>
  Json(Number value) {
    if (math::is_finite(static_cast<double>(value))) text_ = fmt::format("{}", value);
  }

  template <class T>
  Json(const std::optional<T>& value) : Json{value ? Json{*value} : Json{}} {}

  static Json object(std::initializer_list<Member> members) {
    std::vector<std::string> items;
    bool is_nested = false;
    for (const auto& [key, value] : members) {
      items.push_back(json_string(key) + ": " + value.text_);
      is_nested |= value.is_container();
    }
    return enclosed('{', items, '}', is_nested);
  }

  /// An array of `convert(element)`.
  template <class Range, class Convert>
  static Json array(const Range& elements, Convert convert) {
    std::vector<std::string> items;
    bool is_nested = false;
    for (const auto& element : elements) {
      const Json value = convert(element);
      items.push_back(value.text_);
      is_nested |= value.is_container();
    }
    return enclosed('[', items, ']', is_nested);
  }

  const std::string& str() const { return text_; }

 private:
  bool is_container() const { return text_.starts_with('{') || text_.starts_with('['); }

  static Json enclosed(char open, const std::vector<std::string>& items, char close,
                       bool is_nested) {
    std::string body = is_nested ? "\n" : "";
    for (const std::string& item : items) {
      if (&item != &items.front()) body += is_nested ? ",\n" : ", ";
      body += item;
    }

    Json result;
    result.text_ = open;
    for (const char byte : body) {
      result.text_ += byte;
      if (byte == '\n') result.text_ += "  ";
    }
    if (is_nested) result.text_ += '\n';
    result.text_ += close;
    return result;
  }

  std::string text_ = "null";
};

}  // namespace devsel::detail::bench
