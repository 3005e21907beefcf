#pragma once

// Reads a Value as the type that an op's parameter has.

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <devsel/core/size2d.hpp>
#include <devsel/graph/value.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/reduction/dims.hpp>

namespace devsel::detail::graph {

[[noreturn]] DEVSEL_COLD inline void reject_kind(const Value& value, std::string_view expected) {
  fail<Error>("expected {}, but the argument is {}", expected, value.kind());
}

template <class T>
const T& held(const Value& value, std::string_view expected) {
  if (const T* found = value.get_if<T>()) return *found;
  reject_kind(value, expected);
}

template <class T>
struct Conversion;

/// Not inlined, so that all ops with a parameter of one type share the code.
template <class T>
DEVSEL_NOINLINE T read(const Value& value) {
  return Conversion<T>::from(value);
}

/// A float is truncated, and a number that an integer T cannot hold is an error.
template <Arithmetic T>
struct Conversion<T> {
  static T from(const Value& value) {
    if (const auto* flag = value.get_if<bool>()) return static_cast<T>(*flag);
    if (const auto* integer = value.get_if<std::int64_t>()) return item_as<T>(*integer);
    if (const auto* tensor = value.get_if<AnyTensor>()) return tensor->template item<T>();
    return item_as<T>(held<double>(value, "a number"));
  }
};

template <>
struct Conversion<Value> {
  static Value from(const Value& value) { return value; }
};

template <>
struct Conversion<Integer> {
  static Integer from(const Value& value) { return read<std::int64_t>(value); }
};

template <>
struct Conversion<std::string> {
  static std::string from(const Value& value) { return held<std::string>(value, "text"); }
};

template <>
struct Conversion<AnyTensor> {
  static AnyTensor from(const Value& value) {
    return value.is_none() ? AnyTensor{} : held<AnyTensor>(value, "a tensor");
  }
};

/// A tensor is converted to T. A number becomes a scalar on the CPU, which ops on any device take.
template <Storable T>
struct Conversion<Tensor<T>> {
  static Tensor<T> from(const Value& value) {
    if (value.is_none()) return {};
    if (const auto* tensor = value.get_if<AnyTensor>()) return tensor->template to<T>();

    const auto scalar = allocate<T>("scalar", {}, DeviceType::cpu);
    // As in PyTorch, an integer wraps, so that adding -1 to a uint8 tensor subtracts 1.
    using Given = std::conditional_t<std::integral<T> && Number<T>, std::int64_t, compute_t<T>>;
    *scalar.data_ptr() = static_cast<T>(read<Given>(value));
    return scalar;
  }
};

template <class T>
struct Conversion<std::optional<T>> {
  static std::optional<T> from(const Value& value) {
    return value.is_none() ? std::nullopt : std::optional<T>{read<T>(value)};
  }
};

/// None is an empty list, and anything else a list of one.
template <class T>
struct Conversion<std::vector<T>> {
  static std::vector<T> from(const Value& value) {
    std::vector<T> items;
    if (const auto* list = value.get_if<Value::List>()) {
      items.reserve(list->size());
      for (const Value& item : *list) items.push_back(read<T>(item));
    } else if (!value.is_none()) {
      items.push_back(read<T>(value));
    }
    return items;
  }
};

template <class T>
  requires std::same_as<T, Shape> || std::same_as<T, Dims>
struct Conversion<T> {
  static T from(const Value& value) { return read<std::vector<std::int64_t>>(value); }
};

template <class Size>
  requires std::same_as<Size, Size1d> || std::same_as<Size, Size2d> || std::same_as<Size, Size3d>
struct Conversion<Size> {
  static Size from(const Value& value) {
    const auto sizes = read<Shape>(value);
    if (sizes.dim() == 1) return sizes[0];
    if constexpr (Size::rank == 2) {
      if (sizes.dim() == 2) return {sizes[0], sizes[1]};
    } else if constexpr (Size::rank == 3) {
      if (sizes.dim() == 3) return {sizes[0], sizes[1], sizes[2]};
    }
    fail<ShapeError>("expected a size for each of {} axes, but got {}", Size::rank, sizes);
  }
};

/// The one element of a tensor, as Python's item() gives it.
inline Value number_in(const AnyTensor& tensor) {
  if (is_floating_point(tensor.dtype())) return tensor.item<double>();
  if (tensor.dtype() == DType::boolean) return tensor.item<bool>();
  return tensor.item<std::int64_t>();
}

/// The tensor as another dtype, or itself.
inline AnyTensor cast(const AnyTensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return tensor;
  AnyTensor result;
  visit_dtype(dtype, [&]<class T>() { result = tensor.to<T>(); });
  return result;
}

}  // namespace devsel::detail::graph
