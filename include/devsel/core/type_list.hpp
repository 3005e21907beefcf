#pragma once

#include <cstddef>
#include <type_traits>

namespace devsel::detail {

template <class... Ts>
struct TypeList {
  static constexpr std::size_t size = sizeof...(Ts);

  /// The position of T, or `size` when it is absent.
  template <class T>
  static constexpr std::size_t index_of() {
    std::size_t index = 0;
    (void)((std::is_same_v<T, Ts> || (++index, false)) || ...);
    return index;
  }

  template <class T>
  static constexpr bool contains = (std::is_same_v<T, Ts> || ...);

  /// Calls `visitor.operator()<T>()` for each type in turn.
  template <class Visitor>
  static constexpr void for_each(Visitor visitor) {
    (visitor.template operator()<Ts>(), ...);
  }

  template <class... Us>
  constexpr TypeList<Ts..., Us...> operator+(TypeList<Us...> /*other*/) const {
    return {};
  }
};

template <class... Lists>
using Concat = decltype((Lists{} + ...));

}  // namespace devsel::detail
