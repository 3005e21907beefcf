#pragma once

#include <cstddef>
#include <string_view>

#include <devsel/core/dtype.hpp>
#include <devsel/io/common/elements.hpp>

namespace devsel::detail::io::torch {

/// One of PyTorch's dtypes. Those that came later have no storage class, and are stored as bytes.
struct StoredType {
  std::string_view name;
  std::string_view storage_class;
  ElementFormat format;
  bool is_readable = true;
};

/// Its size is still needed, to step over such a storage in the legacy format.
constexpr StoredType unreadable(std::string_view name, std::string_view storage, std::size_t size) {
  return {name, storage, {DType::uint8, size}, false};
}

inline constexpr StoredType stored_types[] = {{"float32", "FloatStorage", {DType::float32}},
                                              {"float64", "DoubleStorage", {DType::float64}},
                                              {"float16", "HalfStorage", {DType::float16}},
                                              {"bfloat16", "BFloat16Storage", {DType::bfloat16}},
                                              {"int32", "IntStorage", {DType::int32}},
                                              {"int64", "LongStorage", {DType::int64}},
                                              {"uint8", "ByteStorage", {DType::uint8}},
                                              {"uint8", "UntypedStorage", {DType::uint8}},
                                              {"bool", "BoolStorage", {DType::boolean}},
                                              {"int8", "CharStorage", {DType::int8}},
                                              {"int16", "ShortStorage", {DType::int32, 2, true}},
                                              {"uint16", "", {DType::int32, 2}},
                                              {"uint32", "", {DType::int64, 4}},
                                              unreadable("complex64", "ComplexFloatStorage", 8),
                                              unreadable("complex128", "ComplexDoubleStorage", 16),
                                              unreadable("qint8", "QInt8Storage", 1),
                                              unreadable("qint32", "QInt32Storage", 4),
                                              unreadable("quint8", "QUInt8Storage", 1),
                                              unreadable("quint4x2", "QUInt4x2Storage", 1),
                                              unreadable("quint2x4", "QUInt2x4Storage", 1)};

/// "FloatStorage", for both "torch.FloatStorage" and "torch.cuda.FloatStorage".
constexpr std::string_view unqualified(std::string_view global) {
  return global.substr(global.rfind('.') + 1);
}

/// The type whose `field` is the last part of `global`, or null.
constexpr const StoredType* find_type(std::string_view StoredType::* field,
                                      std::string_view global) {
  const std::string_view wanted = unqualified(global);
  for (const StoredType& type : stored_types) {
    if (!wanted.empty() && type.*field == wanted) return &type;
  }
  return nullptr;
}

}  // namespace devsel::detail::io::torch
