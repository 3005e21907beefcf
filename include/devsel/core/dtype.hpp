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
  bfloat16,
  int8
};

namespace detail {

/// The types that kernels are compiled for.
using ComputeTypes = TypeList<float, double, std::int32_t, std::int64_t, std::uint8_t, bool>;
using ComputeFloats = TypeList<float, double>;

using HalfTypes = TypeList<Half, BFloat16>;
using FloatTypes = Concat<ComputeFloats, HalfTypes>;

/// Listed in the same order as DType's enumerators.
using ElementTypes = Concat<ComputeTypes, HalfTypes, TypeList<std::int8_t>>;

/// A type with no kernels of its own. Its values are widened as they are read, and narrowed as they
/// are written.
template <class T>
concept Narrow = HalfPrecision<T> || std::same_as<T, std::int8_t>;

}  // namespace detail

/// A type that a tensor can hold.
template <class T>
concept Storable = detail::ElementTypes::contains<T>;

/// A type that ops compute with, as every storable one is.
template <class T>
concept Element = Storable<T>;

/// An element type with arithmetic: all but bool.
template <class T>
concept Number = Element<T> && !std::same_as<T, bool>;

/// An element type that has gradients.
template <class T>
concept FloatingPoint = detail::FloatTypes::contains<T>;

/// The type in which arithmetic on a T is done: float for Half and BFloat16, int32 for int8, and
/// otherwise T.
template <class T>
using compute_t = std::conditional_t<HalfPrecision<T>, float,
                                     std::conditional_t<detail::Narrow<T>, std::int32_t, T>>;

template <Storable T>
inline constexpr DType dtype_of = static_cast<DType>(detail::ElementTypes::index_of<T>());

/// PyTorch's name, without "torch.".
constexpr std::string_view to_string(DType dtype) {
  constexpr std::string_view names[] = {"float32", "float64", "int32",    "int64", "uint8",
                                        "bool",    "float16", "bfloat16", "int8"};
  return names[static_cast<std::size_t>(dtype)];
}

constexpr std::size_t element_size(DType dtype) {
  constexpr std::size_t sizes[] = {4, 8, 4, 8, 1, 1, 2, 2, 1};
  return sizes[static_cast<std::size_t>(dtype)];
}

constexpr bool is_floating_point(DType dtype) {
  using enum DType;
  return dtype == float32 || dtype == float64 || dtype == float16 || dtype == bfloat16;
}

namespace detail {

DEVSEL_HOST_DEVICE constexpr bool is_narrow(DType dtype) { return dtype >= DType::float16; }

constexpr bool is_half_precision(DType dtype) { return is_narrow(dtype) && dtype != DType::int8; }

/// compute_t, for a type that is known only at run time.
constexpr DType compute_dtype(DType dtype) {
  if (!is_narrow(dtype)) return dtype;
  return dtype == DType::int8 ? DType::int32 : DType::float32;
}

/// The widest type of T's kind: double for floats, and int64 for everything else.
template <class T>
using Wide = std::conditional_t<FloatingPoint<T>, double, std::int64_t>;

/// The element type of a sum or a product of Ts.
template <class T>
using SumOf = std::conditional_t<FloatingPoint<T>, T, std::int64_t>;

/// Calls `visitor.operator()<T>()` for the T among `Types` that `dtype` stands for.
template <class Types = ElementTypes, class Visitor>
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

}  // namespace devsel
