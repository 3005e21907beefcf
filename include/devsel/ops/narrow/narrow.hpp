#pragma once

// Weights of 16 or 8 bits under float activations. They are frozen, but gradients pass through
// them.

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <devsel/tensor/tensor.hpp>

namespace devsel {

class Int8Blocks;

/// A form in which a layer may hold its weights, in place of float.
template <class W>
concept NarrowType = HalfPrecision<W> || std::same_as<W, Int8Blocks>;

namespace detail {

/// The element type of the tensor that holds such weights.
template <NarrowType W>
using StoredAs = std::conditional_t<HalfPrecision<W>, W, std::uint8_t>;

/// A matrix of `shape` as it is stored. `given` holds floats of any type, or is already stored so.
/// It is an error if a weight is not finite, or would not be.
template <class Stored>
Tensor<Stored> narrowed_weights(const char* op, const AnyTensor& given, const Shape& shape);

template <class Stored>
Tensor<float> widened_weights(const Tensor<Stored>& stored, std::int64_t columns);

template <class Stored>
Tensor<float> narrow_linear(const Tensor<float>& x, const Tensor<Stored>& stored,
                            std::int64_t columns, const Tensor<float>& bias);

template <class Stored>
Tensor<float> narrow_embedding(const Tensor<std::int64_t>& index, const Tensor<Stored>& stored,
                               std::int64_t columns);

}  // namespace detail

/// A matrix of 8-bit weights, with a scale for each 32 along a row. Like a tensor, it is a shared
/// handle.
class Int8Blocks {
 public:
  Int8Blocks() = default;

  /// Quantises a matrix of floats, on its device.
  template <FloatingPoint T>
  explicit Int8Blocks(const Tensor<T>& weights)
      : bytes_{detail::narrowed_weights<std::uint8_t>("Int8Blocks", weights, weights.shape())},
        columns_{weights.size(1)} {}

  Shape shape() const { return {bytes_.size(0), columns_}; }
  std::int64_t size(std::int64_t dim) const { return shape()[dim]; }
  Device device() const { return bytes_.device(); }

  /// A row of bytes for each row: each block's scale as a bfloat16, and then each block's 32 int8.
  const Tensor<std::uint8_t>& bytes() const { return bytes_; }

  /// The weights that it stands for.
  template <std::same_as<float> T>
  Tensor<T> to() const {
    return detail::widened_weights(bytes_, columns_);
  }

 private:
  Tensor<std::uint8_t> bytes_;
  std::int64_t columns_ = 0;
};

namespace detail {

template <NarrowType W>
using NarrowWeights = std::conditional_t<HalfPrecision<W>, Tensor<StoredAs<W>>, Int8Blocks>;

template <class X>
concept IsNarrowWeights = std::same_as<X, Int8Blocks> || std::same_as<X, Tensor<Half>> ||
                          std::same_as<X, Tensor<BFloat16>>;

template <IsNarrowWeights X>
const auto& stored(const X& weights) {
  if constexpr (is_tensor<X>) {
    return weights;
  } else {
    return weights.bytes();
  }
}

}  // namespace detail

template <detail::IsNarrowWeights Weights>
Tensor<float> linear(const Tensor<float>& x, const Weights& weight,
                     const Tensor<float>& bias = {}) {
  return detail::narrow_linear(x, detail::stored(weight), weight.size(-1), bias);
}

template <std::same_as<Int8Blocks> Weights>
Tensor<float> embedding(const Tensor<std::int64_t>& index, const Weights& weight) {
  return detail::narrow_embedding(index, weight.bytes(), weight.size(-1));
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/narrow/narrow-inl.hpp>
#endif
