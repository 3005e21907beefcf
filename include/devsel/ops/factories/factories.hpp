#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include <devsel/tensor/nested_list.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail {

template <Storable T>
Tensor<T> filled(const char* op, const Shape& shape, T value, Device device);

template <Storable T, class Iterator>
Tensor<T> copy_of_range(Iterator first, std::size_t count, const Shape& shape, Device device) {
  const Tensor<T> host =
      allocate<T>("from_vector", inferred("from_vector", {count}, shape, dtype_of<T>), Device{});
  std::copy_n(first, count, host.data_ptr());
  return host.to(device);
}

/// Implements arange, with its arguments converted to double or int64.
template <Number T>
Tensor<T> progression(Wide<T> start, Wide<T> end, Wide<T> step, Device device);

template <class... Arguments>
inline constexpr bool any_fractional = (Fractional<Arguments> || ...);

/// The return type of `arange<T>` for these argument types.
template <class T, class... Arguments>
using Range = Tensor<std::conditional_t<
    std::is_void_v<T>, std::conditional_t<any_fractional<Arguments...>, float, std::int64_t>, T>>;

}  // namespace detail

/// A tensor whose values are uninitialised.
template <Storable T = float>
Tensor<T> empty(const Shape& shape, Device device = get_default_device()) {
  return detail::allocate<T>("empty", shape, detail::resolve(device));
}

template <Storable T = float>
Tensor<T> full(const Shape& shape, std::convertible_to<T> auto value,
               Device device = get_default_device()) {
  return detail::filled<T>("full", shape, detail::scalar_as<T>("full", value), device);
}

template <Storable T = float>
Tensor<T> zeros(const Shape& shape, Device device = get_default_device()) {
  return detail::filled<T>("zeros", shape, 0, device);
}

template <Storable T = float>
Tensor<T> ones(const Shape& shape, Device device = get_default_device()) {
  return detail::filled<T>("ones", shape, 1, device);
}

template <Storable T>
Tensor<T> empty_like(const Tensor<T>& x) {
  return empty<T>(x.shape(), x.device());
}

template <Storable T>
Tensor<T> full_like(const Tensor<T>& x, std::convertible_to<T> auto value) {
  return full<T>(x.shape(), value, x.device());
}

template <Storable T>
Tensor<T> zeros_like(const Tensor<T>& x) {
  return zeros<T>(x.shape(), x.device());
}

template <Storable T>
Tensor<T> ones_like(const Tensor<T>& x) {
  return ones<T>(x.shape(), x.device());
}

/// A copy of `values`, which are in row-major order. One size may be -1.
template <Storable T>
Tensor<T> from_vector(const std::vector<T>& values, const Shape& shape = {-1},
                      Device device = get_default_device());

/// The same for any other contiguous range, such as an array or a span.
template <class Given = void, class Range,
          Storable T = std::remove_cvref_t<decltype(*std::data(std::declval<const Range&>()))>>
  requires(std::is_void_v<Given> || std::same_as<Given, T>)
Tensor<T> from_vector(const Range& values, const Shape& shape = {-1},
                      Device device = get_default_device()) {
  return detail::copy_of_range<T>(std::data(values), std::size(values), shape, device);
}

/// From a value or a nested list: `tensor<float>({{1, 2}, {3, 4}})`.
template <Storable T = float>
Tensor<T> tensor(const detail::NestedList<std::type_identity_t<T>>& values,
                 Device device = get_default_device()) {
  return from_vector(values.values(), values.shape(), device);
}

/// start, start + step, ..., up to but not including `end`. By default the element type is float if
/// any argument is floating-point, and otherwise int64.
template <class T = void, detail::Arithmetic Start, detail::Arithmetic End, detail::Arithmetic Step>
detail::Range<T, Start, End, Step> arange(Start start, End end, Step step,
                                          Device device = get_default_device()) {
  using Out = typename detail::Range<T, Start, End, Step>::value_type;
  static_assert(FloatingPoint<Out> || !detail::any_fractional<Start, End, Step>,
                "devsel: an integer arange cannot take fractional arguments");

  using W = detail::Wide<Out>;
  return detail::progression<Out>(static_cast<W>(start), static_cast<W>(end), static_cast<W>(step),
                                  device);
}

template <class T = void, detail::Arithmetic Start, detail::Arithmetic End>
detail::Range<T, Start, End> arange(Start start, End end, Device device = get_default_device()) {
  return arange<T>(start, end, 1, device);
}

template <class T = void, detail::Arithmetic End>
detail::Range<T, End> arange(End end, Device device = get_default_device()) {
  return arange<T>(0, end, 1, device);
}

/// `steps` evenly spaced values from `start` to `end`, both included.
template <FloatingPoint T = float>
Tensor<T> linspace(double start, double end, std::int64_t steps,
                   Device device = get_default_device());

/// Ones on the diagonal, and zeros elsewhere.
template <Storable T = float>
Tensor<T> eye(std::int64_t rows, std::int64_t columns, Device device = get_default_device()) {
  Tensor<T> out = detail::filled<T>("eye", {rows, columns}, 0, device);
  out.diagonal().fill_(T{1});
  return out;
}

template <Storable T = float>
Tensor<T> eye(std::int64_t n, Device device = get_default_device()) {
  return eye<T>(n, n, device);
}

/// An uninitialised tensor with the given strides.
template <Storable T = float>
Tensor<T> empty_strided(const Shape& shape, const Shape& strides,
                        Device device = get_default_device()) {
  const detail::Layout layout = detail::strided("empty_strided", shape, strides, 0, dtype_of<T>);
  return empty<T>({layout.span()}, device).as_strided(shape, strides).detach();
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/factories/factories-inl.hpp>
#endif
