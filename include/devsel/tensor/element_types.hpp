#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/core/dtype.hpp>

// An op gives each tensor argument its own type parameter, and constrains them with these concepts.
// A wrong type then gets a message that says what to do, where a plain Tensor<T> would get "no
// matching function". The op's body is never compiled with a wrong type, so it adds no more errors.

namespace devsel::detail {

template <class First, class... Others>
struct SameTypeCheck {
  static constexpr bool passes = (std::same_as<First, Others> && ...);
  static_assert(passes,
                "devsel: these tensors have different element types; convert one with .to<T>()");
};

template <class T>
struct IndexTypeCheck {
  static constexpr bool passes = std::same_as<T, std::int64_t>;
  static_assert(passes,
                "devsel: indices and labels must be int64; convert them with .to<std::int64_t>()");
};

template <class T>
struct MaskTypeCheck {
  static constexpr bool passes = std::same_as<T, bool>;
  static_assert(passes, "devsel: a mask must be bool; make one by a comparison or .to<bool>()");
};

template <class T>
struct MeanTypeCheck {
  static constexpr bool passes = FloatingPoint<T>;
  static_assert(passes, "devsel: mean needs floats; use .to<float>() first");
};

template <class T>
struct NarrowTypeCheck {
  static constexpr bool passes = !Narrow<T>;
  static_assert(passes,
                "devsel: this takes no Half, BFloat16 or int8; use float or int32, and convert "
                "with .to<T>()");
};

template <class... Ts>
concept SameType = SameTypeCheck<Ts...>::passes;

template <class T>
concept IndexType = IndexTypeCheck<T>::passes;

template <class T>
concept MaskType = MaskTypeCheck<T>::passes;

template <class T>
concept NotNarrow = NarrowTypeCheck<T>::passes;

template <class T>
concept HasMean = MeanTypeCheck<T>::passes;

}  // namespace devsel::detail
