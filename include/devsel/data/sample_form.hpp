#pragma once

#include <concepts>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <devsel/ops/factories/factories.hpp>

// Converts between the user's sample and batch types and the lists of tensors that a loader uses.

namespace devsel::detail {

/// One tensor for each part of a sample.
using Columns = std::vector<Handle>;

/// How one part of a sample becomes a row of its column.
template <class Part>
struct ColumnOf {
  static_assert(std::is_arithmetic_v<Part>,
                "devsel: a sample must be a tensor, a number, or a tuple or pair of those");

  /// Integers become int64, as labels do in PyTorch.
  using T =
      std::conditional_t<std::integral<Part> && !std::same_as<Part, bool>, std::int64_t, Part>;

  static Tensor<T> row(Part value) { return full<T>({}, static_cast<T>(value), DeviceType::cpu); }
};

template <class Value>
struct ColumnOf<Tensor<Value>> {
  using T = Value;
  static Tensor<T> row(const Tensor<T>& tensor) { return tensor; }
};

/// Takes samples apart, and puts batches together in the same form.
template <class Sample>
struct SampleForm {
  using Batch = Tensor<typename ColumnOf<Sample>::T>;

  static Columns parts(const Sample& sample) { return {handle_of(ColumnOf<Sample>::row(sample))}; }
  static Batch batch(const Columns& columns) { return Batch{columns.front()}; }
};

template <template <class...> class Tuple, class... Parts>
  requires requires { typename std::tuple_size<Tuple<Parts...>>::type; }
struct SampleForm<Tuple<Parts...>> {
  using Batch = Tuple<Tensor<typename ColumnOf<std::remove_cvref_t<Parts>>::T>...>;

  static Columns parts(const Tuple<Parts...>& sample) {
    const auto rows = [](const Parts&... part) {
      return Columns{handle_of(ColumnOf<std::remove_cvref_t<Parts>>::row(part))...};
    };
    return std::apply(rows, sample);
  }

  static Batch batch(const Columns& columns) {
    auto next = columns.begin();
    return Batch{Tensor<typename ColumnOf<std::remove_cvref_t<Parts>>::T>{*next++}...};
  }
};

template <class D>
using FormOf = SampleForm<std::remove_cvref_t<decltype(std::declval<const D&>()[0])>>;

}  // namespace devsel::detail
