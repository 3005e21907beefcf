#pragma once

// Changes a JSON document value by value. Most changes to single bytes only break its syntax.

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

namespace devsel::test {

struct JsonSpan {
  std::size_t start;
  std::size_t size;
  std::string key;  ///< Of the innermost member that holds it.
};

/// Every value, nested or not. The text may be damaged.
inline std::vector<JsonSpan> values_in(std::string_view json) {
  std::vector<JsonSpan> values;
  std::vector<JsonSpan> open;
  std::string key;
  for (std::size_t at = 0; at < json.size();) {
    const std::size_t start = at++;
    const char letter = json[start];
    if (letter == '{' || letter == '[') {
      open.push_back({start, 0, key});
    } else if ((letter == '}' || letter == ']') && !open.empty()) {
      key = open.back().key;
      values.push_back({open.back().start, at - open.back().start, key});
      open.pop_back();
    } else if (letter == '"') {
      while (at < json.size() && json[at] != '"') at += json[at] == '\\' ? 2U : 1U;
      at = std::min(at + 1, json.size());
      if (json.substr(at).starts_with(':')) {
        key = json.substr(start, at - start);
      } else {
        values.push_back({start, at - start, key});
      }
    } else if (letter != ',' && letter != ':' && letter != ' ') {
      at = std::min(json.find_first_of(",]}", at), json.size());
      values.push_back({start, at - start, key});
    }
  }
  return values;
}

inline constexpr std::size_t edit_size = 5;

/// `edit` has a byte for its kind, two for its place, and two for its argument. `text` is for an
/// edit that inserts some.
inline void apply_edit(std::string& json, std::string_view edit, std::string_view text) {
  // No number is one whose tensor would be huge, but could be allocated.
  constexpr std::string_view literals[] = {"0",
                                           "1",
                                           "-1",
                                           "2",
                                           "5",
                                           "8",
                                           "12",
                                           "9223372036854775807",
                                           "-9223372036854775808",
                                           "0.5",
                                           "null",
                                           "true",
                                           "false",
                                           "[]",
                                           "{}",
                                           "\"\"",
                                           R"({"as_none":true})",
                                           R"({"as_int":0})",
                                           R"({"as_ints":[]})",
                                           R"({"as_tensors":[]})",
                                           R"({"as_string":"x"})",
                                           R"({"as_float":"NaN"})"};

  const std::vector<JsonSpan> values = values_in(json);
  if (values.empty()) return;
  const auto byte = [&](std::size_t i) { return std::size_t{static_cast<unsigned char>(edit[i])}; };
  const JsonSpan& place = values[(byte(1) + (256 * byte(2))) % values.size()];
  const std::size_t argument = byte(3) + (256 * byte(4));

  const std::size_t kind = byte(0) % 8;
  if (kind < 4) {
    std::size_t other = argument % values.size();
    while (values[other].key != place.key) other = (other + 1) % values.size();
    const std::string copy = json.substr(values[other].start, values[other].size);
    json.replace(place.start, kind == 0 ? 0 : place.size, kind == 0 ? copy + "," : copy);
  } else if (kind < 6) {
    json.replace(place.start, place.size, literals[argument % std::size(literals)]);
  } else if (kind == 6) {
    json.erase(place.start, place.size + 1);
  } else {
    json.replace(place.start + (byte(3) % place.size), byte(4) % 4, text);
  }
}

}  // namespace devsel::test
