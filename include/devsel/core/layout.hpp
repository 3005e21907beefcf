#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <devsel/core/shape.hpp>

namespace devsel::detail {

/// Where each element of a tensor lies in its storage. Strides count elements, and are never
/// negative.
struct Layout {
  Shape shape;
  Shape strides;
  std::int64_t offset = 0;

  /// Row-major.
  static Layout contiguous(const Shape& shape, std::int64_t offset = 0) {
    Layout layout{shape, shape, offset};
    std::int64_t stride = 1;
    for (std::int64_t* entry = layout.strides.end(); entry != layout.strides.begin();) {
      const std::int64_t size = std::exchange(*--entry, stride);
      if (size > 1) stride *= size;
    }
    return layout;
  }

  int dim() const { return shape.dim(); }
  std::int64_t numel() const { return shape.numel(); }

  bool is_contiguous() const {
    std::int64_t expected = 1;
    for (int d = dim() - 1; d >= 0; --d) {
      const std::int64_t size = shape.begin()[d];
      if (size != 1 && strides.begin()[d] != expected) return numel() == 0;
      expected *= size;
    }
    return true;
  }

  /// Whether elements might share memory, because some stride falls within the range that the
  /// smaller strides cover. `expand` and `unfold` do that.
  bool may_overlap() const {
    for (int d = 0; d < dim(); ++d) {
      std::int64_t reach = 0;
      for (int finer = 0; finer < dim(); ++finer) {
        if (finer != d && strides[finer] <= strides[d])
          reach += (shape[finer] - 1) * strides[finer];
      }
      if (shape[d] > 1 && strides[d] <= reach) return numel() > 0;
    }
    return false;
  }

  /// The length of storage, in elements, from the first element to the last, gaps included.
  std::int64_t span() const {
    if (numel() == 0) return 0;
    std::int64_t last = 0;
    for (int d = 0; d < dim(); ++d) last += (shape[d] - 1) * strides[d];
    return last + 1;
  }

  /// The stride along dimension `d` of `target`, a shape that this one broadcasts to.
  std::int64_t broadcast_stride(const Shape& target, int d) const {
    const int own = d - (target.dim() - dim());
    return own < 0 || shape[own] == 1 ? 0 : strides[own];
  }

  /// The same elements in the same order under another shape, if strides can express that.
  std::optional<Layout> reshaped(const Shape& target) const {
    Layout result = contiguous(target, offset);
    if (is_contiguous()) return result;

    // Go through both shapes from the last dimension. `run` counts the evenly spaced elements,
    // `step` apart, that have been taken from this layout and not yet assigned to a dimension of
    // the target.
    int source = dim();
    std::int64_t run = 1;
    std::int64_t step = 1;
    for (int d = target.dim() - 1; d >= 0; --d) {
      while (run % target[d] != 0) {
        if (shape[--source] == 1) continue;
        if (run == 1) step = strides[source];
        if (strides[source] != run * step) return std::nullopt;
        run *= shape[source];
      }
      result.strides[d] = step;
      step *= target[d];
      run /= target[d];
    }
    return result;
  }
};

/// The shape that `a` and `b` broadcast to, if there is one.
inline std::optional<Shape> broadcast(const Shape& a, const Shape& b) {
  const Shape& shorter = a.dim() < b.dim() ? a : b;
  Shape result = a.dim() < b.dim() ? b : a;
  for (int d = -shorter.dim(); d < 0; ++d) {
    if (result[d] == 1) result[d] = shorter[d];
    if (shorter[d] != 1 && shorter[d] != result[d]) return std::nullopt;
  }
  return result;
}

}  // namespace devsel::detail
