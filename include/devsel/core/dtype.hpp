#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <devsel/core/error.hpp>
#include <devsel/core/type_list.hpp>

namespace devsel {

/// A tensor's element type, as a run-time value.
enum class DType : std::uint8_t { float32, float64, int32, int64, uint8, boolean };

namespace detail {

/// In DType's order.
using ElementTypes = TypeList<float, double, std::int32_t, std::int64_t, std::uint8_t, bool>;
using FloatTypes = TypeList<float, double>;

}  // namespace detail

/// A type that a tensor can hold.
template <class T>
concept Element = detail::ElementTypes::contains<T>;

/// An element type with arithmetic: all but bool.
template <class T>
concept Number = Element<T> && !std::same_as<T, bool>;

template <Element T>
inline constexpr DType dtype_of = static_cast<DType>(detail::ElementTypes::index_of<T>());

/// PyTorch's name, without "torch.".
constexpr std::string_view to_string(DType dtype) {
  constexpr std::string_view names[] = {"float32", "float64", "int32", "int64", "uint8", "bool"};
  return names[static_cast<std::size_t>(dtype)];
}

constexpr std::size_t element_size(DType dtype) {
  constexpr std::size_t sizes[] = {4, 8, 4, 8, 1, 1};
  return sizes[static_cast<std::size_t>(dtype)];
}

constexpr bool is_floating_point(DType dtype) {
  return dtype == DType::float32 || dtype == DType::float64;
}

namespace detail {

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
