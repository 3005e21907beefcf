#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include <devsel/core/error.hpp>
#include <devsel/core/half.hpp>
#include <devsel/core/type_list.hpp>

namespace devsel {

/// A tensor's element type, as a run-time value.
enum class DType : std::uint8_t {
  float32,
  float64,
  int32,
  int64,
  uint8,
  boolean,
  float16,
  bfloat16
};

namespace detail {

using ElementTypes = TypeList<float, double, std::int32_t, std::int64_t, std::uint8_t, bool>;
using FloatTypes = TypeList<float, double>;
using HalfTypes = TypeList<Half, BFloat16>;

/// Listed in the same order as DType's enumerators.
using StorableTypes = Concat<ElementTypes, HalfTypes>;

}  // namespace detail

/// A type that a tensor can hold.
template <class T>
concept Storable = detail::StorableTypes::contains<T>;

/// A type that ops compute with. The comment on the definition is for users: compilers quote that
/// line in the error when an op is given a half-precision tensor.
template <class T>
concept Element = Storable<T> && !HalfPrecision<T>;  // Halves are for storage: use .to<float>().

/// An element type with arithmetic: all but bool.
template <class T>
concept Number = Element<T> && !std::same_as<T, bool>;

/// A float type that ops compute with, and that has gradients. Ops and layers use this instead of
/// std::floating_point, so that adding a type to FloatTypes enables all of them for it.
template <class T>
concept FloatingPoint = detail::FloatTypes::contains<T>;

/// The type in which arithmetic on a T is done: float for Half and BFloat16, and otherwise T.
template <class T>
using compute_t = std::conditional_t<HalfPrecision<T>, float, T>;

template <Storable T>
inline constexpr DType dtype_of = static_cast<DType>(detail::StorableTypes::index_of<T>());

/// PyTorch's name, without "torch.".
constexpr std::string_view to_string(DType dtype) {
  constexpr std::string_view names[] = {"float32", "float64", "int32",   "int64",
                                        "uint8",   "bool",    "float16", "bfloat16"};
  return names[static_cast<std::size_t>(dtype)];
}

constexpr std::size_t element_size(DType dtype) {
  constexpr std::size_t sizes[] = {4, 8, 4, 8, 1, 1, 2, 2};
  return sizes[static_cast<std::size_t>(dtype)];
}

namespace detail {

/// The widest type of T's kind: double for floats, and int64 for everything else.
template <class T>
using Wide = std::conditional_t<FloatingPoint<T>, double, std::int64_t>;

/// The element type of a sum or a product of Ts.
template <class T>
using SumOf = std::conditional_t<FloatingPoint<T>, T, std::int64_t>;

constexpr bool is_differentiable(DType dtype) {
  bool found = false;
  FloatTypes::for_each([&]<class T>() { found = found || dtype == dtype_of<T>; });
  return found;
}

/// Calls `visitor.operator()<T>()` for the T among `Types` that `dtype` stands for.
template <class Types = StorableTypes, class Visitor>
void visit_dtype(DType dtype, Visitor&& visitor) {
  bool found = false;
  Types::for_each([&]<class T>() {
    if (dtype != dtype_of<T>) return;
    found = true;
    visitor.template operator()<T>();
  });
  if (!found) throw Error("this operation does not take " + std::string{to_string(dtype)});
}

}  // namespace detail

constexpr bool is_floating_point(DType dtype) {
  return detail::is_differentiable(dtype) || dtype == DType::float16 || dtype == DType::bfloat16;
}

}  // namespace devsel
