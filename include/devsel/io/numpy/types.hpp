#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include <devsel/core/dtype.hpp>
#include <devsel/io/common/elements.hpp>

namespace devsel::detail::io::npy {

/// A dtype as NumPy describes it on a little-endian machine, and how it is read.
struct StoredType {
  std::string_view descr;
  ElementFormat format;
};

/// devsel's own types, without bfloat16, followed by those that must be widened.
inline constexpr StoredType stored_types[] = {
    {"<f4", {DType::float32}},  {"<f8", {DType::float64}}, {"<i4", {DType::int32}},
    {"<i8", {DType::int64}},    {"|u1", {DType::uint8}},   {"|b1", {DType::boolean}},
    {"<f2", {DType::float16}},  {"|i1", {DType::int8}},    {"<i2", {DType::int32, 2, true}},
    {"<u2", {DType::int32, 2}}, {"<u4", {DType::int64, 4}}};

/// `dtype` must not be bfloat16.
constexpr std::string_view descr_of(DType dtype) {
  return std::ranges::find(stored_types, dtype,
                           [](const StoredType& type) { return type.format.dtype; })
      ->descr;
}

constexpr std::string_view without_byte_order(std::string_view descr) {
  return descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
}

/// Null if devsel has no such type.
constexpr const StoredType* find_type(std::string_view descr) {
  for (const StoredType& type : stored_types) {
    if (without_byte_order(type.descr) == without_byte_order(descr)) return &type;
  }
  return nullptr;
}

}  // namespace devsel::detail::io::npy
