#pragma once

#include <optional>
#include <string_view>

namespace devsel::sim {

enum class TypeKind { bits, unsigned_integer, signed_integer, floating, bfloat, predicate };

/// A PTX type such as `s32` or `f16x2`.
struct Type {
  TypeKind kind = TypeKind::bits;
  unsigned width = 64;  ///< In bits, of one element.
  unsigned elements = 1;

  unsigned bytes() const { return width * elements / 8; }
  bool is_signed() const { return kind == TypeKind::signed_integer; }
  bool is_floating() const { return kind == TypeKind::floating || kind == TypeKind::bfloat; }
  bool is_half() const { return is_floating() && width == 16; }
};

/// `name` has no leading dot.
inline std::optional<Type> type_named(std::string_view name) {
  using enum TypeKind;
  static constexpr struct {
    std::string_view name;
    Type type;
  } types[] = {
      {"b8", {bits, 8}},
      {"b16", {bits, 16}},
      {"b32", {bits, 32}},
      {"b64", {bits, 64}},
      {"u8", {unsigned_integer, 8}},
      {"u16", {unsigned_integer, 16}},
      {"u32", {unsigned_integer, 32}},
      {"u64", {unsigned_integer, 64}},
      {"s8", {signed_integer, 8}},
      {"s16", {signed_integer, 16}},
      {"s32", {signed_integer, 32}},
      {"s64", {signed_integer, 64}},
      {"f16", {floating, 16}},
      {"f16x2", {floating, 16, 2}},
      {"bf16", {bfloat, 16}},
      {"bf16x2", {bfloat, 16, 2}},
      {"f32", {floating, 32}},
      {"f64", {floating, 64}},
      {"pred", {predicate, 1}},
  };

  for (const auto& entry : types) {
    if (entry.name == name) return entry.type;
  }
  return std::nullopt;
}

}  // namespace devsel::sim
