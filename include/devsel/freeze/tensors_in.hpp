#pragma once

// Finds the tensors in what a model takes and returns.

#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <devsel/graph/outputs.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel::detail::freezing {

struct AnyMember {
  template <class T>
  operator T() const;
};

template <class X, class... Members>
constexpr std::size_t member_count() {
  if constexpr (requires { X{Members{}..., AnyMember{}}; }) {
    return member_count<X, Members..., AnyMember>();
  } else {
    return sizeof...(Members);
  }
}

template <class X>
auto members_of(X& x) {
  constexpr std::size_t count = member_count<X>();
  static_assert(count >= 1 && count <= 4,
                "devsel: freeze takes structs of up to four members; use a std::tuple");
  if constexpr (count == 1) {
    auto& [a] = x;
    return std::tie(a);
  } else if constexpr (count == 2) {
    auto& [a, b] = x;
    return std::tie(a, b);
  } else if constexpr (count == 3) {
    auto& [a, b, c] = x;
    return std::tie(a, b, c);
  } else {
    auto& [a, b, c, d] = x;
    return std::tie(a, b, c, d);
  }
}

/// Replaces each tensor in `x`, in order, by `replace(tensor)`.
template <class X, class Replace>
void replace_tensors(X& x, const Replace& replace) {
  const auto in_each = [&](auto&... parts) { (replace_tensors(parts, replace), ...); };
  if constexpr (is_tensor<X> || std::same_as<X, AnyTensor>) {
    x = X{handle_or_null(replace(AnyTensor{handle_or_null(x)}))};
  } else if constexpr (std::same_as<X, Outputs>) {
    std::vector<AnyTensor> tensors(x.begin(), x.end());
    replace_tensors(tensors, replace);
    x = {x.names(), std::move(tensors)};
  } else if constexpr (requires { sizeof(std::tuple_size<X>); }) {
    std::apply(in_each, x);
  } else if constexpr (requires { x.begin(); }) {
    for (auto& item : x) replace_tensors(item, replace);
  } else {
    static_assert(std::is_aggregate_v<X>,
                  "devsel: a frozen model takes and gives only tensors, alone or in vectors, "
                  "tuples and plain structs; a lambda can supply any other argument");
    if constexpr (std::is_aggregate_v<X>) std::apply(in_each, members_of(x));
  }
}

/// Moves the tensors out of `x`, and leaves undefined ones.
template <class X>
std::vector<AnyTensor> take_tensors(X& x) {
  std::vector<AnyTensor> tensors;
  replace_tensors(x, [&](const AnyTensor& tensor) {
    tensors.push_back(tensor);
    return AnyTensor{};
  });
  return tensors;
}

template <class X>
X with_tensors(X x, const std::vector<AnyTensor>& tensors) {
  std::size_t next = 0;
  replace_tensors(x, [&](const AnyTensor& /*undefined*/) { return tensors.at(next++); });
  return x;
}

}  // namespace devsel::detail::freezing
