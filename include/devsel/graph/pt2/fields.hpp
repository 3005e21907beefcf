#pragma once

// Reads the small records that recur in a .pt2 file.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <devsel/core/layout.hpp>
#include <devsel/graph/value.hpp>
#include <devsel/io/common/json_tree.hpp>

namespace devsel::detail::graph::pt2 {

using io::Json;

/// Text from the file, made safe to print on one line.
inline std::string printable(std::string_view text) {
  constexpr std::size_t longest = 300;
  std::size_t length = std::min(text.size(), longest);
  while (length < text.size() && io::is_continuation(text[length])) ++length;

  std::string line{text.substr(0, length)};
  std::ranges::replace_if(
      line, [](char byte) { return static_cast<unsigned char>(byte) < ' '; }, ' ');
  return length < text.size() ? line + "..." : line;
}

/// An object's members, for one that is searched many times.
inline std::map<std::string_view, const Json*> by_key(const Json& object) {
  std::map<std::string_view, const Json*> members;
  for (const auto& [key, value] : object.members()) members[key] = &value;
  return members;
}

/// Why devsel cannot hold a tensor of this description, if it cannot.
struct TensorRecord {
  DType dtype = DType::float32;
  std::string obstacle = {};

  explicit TensorRecord(const Json& record) {
    using enum DType;
    constexpr std::pair<int, DType> known[] = {{1, uint8},   {2, int8},     {4, int32},
                                               {5, int64},   {6, float16},  {7, float32},
                                               {8, float64}, {12, boolean}, {13, bfloat16}};
    constexpr int strided = 7;

    const std::int64_t code = record["dtype"].integer();
    const auto* found = std::ranges::find(known, code, &std::pair<int, DType>::first);
    if (found != std::end(known)) {
      dtype = found->second;
    } else if (code == 3) {
      obstacle = "a tensor of int16, which devsel lacks; use int32";
    } else {
      obstacle = code >= 9 && code <= 11
                     ? "a complex tensor, which devsel lacks"
                     : fmt::format("a tensor of PyTorch's dtype {}, which devsel lacks", code);
    }
    if (record["layout"].integer() != strided) obstacle = "a sparse tensor, which devsel lacks";
    if (record["sizes"].items().size() > max_dims)
      obstacle = fmt::format("a tensor of more than {} dimensions", max_dims);
  }
};

/// A size, or for one that varies, its value for the example inputs if that is known.
inline std::optional<std::int64_t> example_size(const Json& size) {
  const auto& [kind, value] = size.choice();
  if (kind == "as_int") return value.integer();
  const Json* hint = value.find("hint");
  return hint != nullptr ? std::optional{(*hint)["as_int"].integer()} : std::nullopt;
}

/// The layout of a tensor that has no obstacle, unless a size is unknown.
inline std::optional<Layout> example_layout(const Json& record) {
  Layout layout;
  bool is_known = true;
  const auto next = [&](const Json& size) {
    const std::optional<std::int64_t> value = example_size(size);
    is_known = is_known && value;
    return value.value_or(0);
  };

  if (record["strides"].items().size() != record["sizes"].items().size()) return std::nullopt;
  for (const Json& size : record["sizes"].items()) layout.shape.push_back(next(size));
  for (const Json& stride : record["strides"].items()) layout.strides.push_back(next(stride));
  layout.offset = next(record["storage_offset"]);
  return is_known ? std::optional{layout} : std::nullopt;
}

/// Whether arithmetic on the layout is sure not to overflow.
inline bool is_moderate(const Layout& layout) {
  constexpr double limit = 1e16;
  double count = 1;
  for (int d = 0; d < layout.dim(); ++d) {
    if (layout.shape[d] < 0 || layout.strides[d] < 0) return false;
    const auto size = static_cast<double>(std::max<std::int64_t>(layout.shape[d], 1));
    if (size * static_cast<double>(layout.strides[d]) > limit) return false;
    count *= size;
  }
  return count <= limit;
}

/// Infinities and NaN are written as strings.
inline double real_of(const Json& number) {
  if (!number.is_text()) return number.real();
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (number.text() == "Infinity") return infinity;
  if (number.text() == "-Infinity") return -infinity;
  return number.text() == "NaN" ? std::numeric_limits<double>::quiet_NaN() : number.real();
}

}  // namespace devsel::detail::graph::pt2
