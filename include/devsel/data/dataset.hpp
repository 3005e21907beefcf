#pragma once

#include <concepts>
#include <cstdint>
#include <tuple>
#include <utility>

#include <devsel/tensor/tensor.hpp>

namespace devsel::data {

/// Anything with `size()` and `operator[]`, such as a std::vector. A sample is a tensor, a number,
/// or a tuple or pair of those. Worker threads call `operator[]` concurrently.
template <class D>
concept Dataset = requires(const D& dataset) {
  { dataset.size() } -> std::integral;
  dataset[dataset.size()];
};

/// Samples that are rows of tensors, which may be on any device.
template <Storable... Ts>
class TensorDataset {
 public:
  explicit TensorDataset(const Tensor<Ts>&... tensors) : tensors_{tensors.detach()...} {
    for (const Shape& shape : {tensors.shape()...}) {
      if (shape.empty()) throw ShapeError("TensorDataset: a tensor with no dimensions has no rows");
      if (shape[0] != size()) {
        detail::fail<ShapeError>("TensorDataset: shapes {} and {} differ in their number of rows",
                                 std::get<0>(tensors_).shape(), shape);
      }
    }
  }

  std::int64_t size() const { return std::get<0>(tensors_).size(0); }
  const std::tuple<Tensor<Ts>...>& tensors() const { return tensors_; }

  std::tuple<Tensor<Ts>...> operator[](std::int64_t index) const {
    return std::apply([&](const auto&... tensor) { return std::tuple{tensor[index]...}; },
                      tensors_);
  }

 private:
  std::tuple<Tensor<Ts>...> tensors_;
};

/// A dataset whose samples pass through `function`, which takes either a sample or its parts:
///
///   Transformed{dataset, [](Tensor<float> x, int y) { return std::pair{x * 2, y}; }}
template <Dataset Source, class Function>
class Transformed {
  using Index = decltype(std::declval<const Source&>().size());

 public:
  Transformed(Source source, Function function)
      : source_{std::move(source)}, function_{std::move(function)} {}

  Index size() const { return source_.size(); }

  auto operator[](Index index) const {
    if constexpr (std::invocable<const Function&, decltype(source_[index])>) {
      return function_(source_[index]);
    } else {
      return std::apply(function_, source_[index]);
    }
  }

 private:
  Source source_;
  Function function_;
};

}  // namespace devsel::data
