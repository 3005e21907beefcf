#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <devsel/core/config.hpp>
#include <devsel/core/integer_math.hpp>
#include <devsel/core/layout.hpp>

namespace devsel::detail {

/// An iteration over the elements of N strided operands together, like PyTorch's TensorIterator.
/// Dimensions are listed innermost first, and are merged where all operands are contiguous across
/// them. A "run" is a stretch of elements along the innermost dimension.
template <std::size_t N>
struct Walk {
  int rank = 1;
  std::int64_t count = 1;
  std::int64_t sizes[max_dims] = {1};
  std::int64_t strides[max_dims][N] = {};

  /// Each layout must broadcast to `shape`. A null one stands for a scalar.
  static Walk over(const Shape& shape, const Layout* const (&layouts)[N]) {
    Walk walk;
    for (int d = shape.dim() - 1; d >= 0; --d) {
      if (shape[d] == 1) continue;

      std::int64_t steps[N];
      for (std::size_t i = 0; i < N; ++i) {
        steps[i] = layouts[i] == nullptr ? 0 : layouts[i]->broadcast_stride(shape, d);
      }
      walk.add_outer_dimension(shape[d], steps);
    }
    return walk;
  }

  /// Each operand's offset for the element at `index` in row-major order. They must fit in Index.
  template <class Index>
  DEVSEL_HOST_DEVICE void locate(std::int64_t index, Index (&offsets)[N]) const {
    using Unsigned = std::make_unsigned_t<Index>;
    for (Index& offset : offsets) offset = 0;

    auto rest = static_cast<Unsigned>(index);
    DEVSEL_KEEP_ROLLED
    for (int d = 0; d < rank; ++d) {
      const auto size = static_cast<Unsigned>(sizes[d]);
      const Unsigned outer = d + 1 < rank ? rest / size : 0;
      const auto position = static_cast<Index>(rest - (outer * size));
      for (std::size_t i = 0; i < N; ++i)
        offsets[i] += position * static_cast<Index>(strides[d][i]);
      rest = outer;
    }
  }

  /// Whether 32 bits hold every index and offset.
  bool is_small() const {
    std::int64_t furthest = count;
    for (std::size_t i = 0; i < N; ++i) {
      std::int64_t reach = 0;
      for (int d = 0; d < rank; ++d)
        reach += (sizes[d] - 1) * larger(strides[d][i], -strides[d][i]);
      furthest = larger(furthest, reach);
    }
    return furthest <= INT32_MAX;
  }

 private:
  void add_outer_dimension(std::int64_t size, const std::int64_t (&steps)[N]) {
    bool continues = count != 1;
    for (std::size_t i = 0; i < N; ++i) {
      continues = continues && steps[i] == strides[rank - 1][i] * sizes[rank - 1];
    }

    if (continues) {
      sizes[rank - 1] *= size;
    } else {
      if (count != 1) ++rank;
      sizes[rank - 1] = size;
      for (std::size_t i = 0; i < N; ++i) strides[rank - 1][i] = steps[i];
    }
    count *= size;
  }
};

}  // namespace devsel::detail
