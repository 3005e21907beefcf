#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include <devsel/core/format.hpp>
#include <devsel/core/layout.hpp>
#include <devsel/tensor/untyped/dimensions.hpp>
#include <devsel/tensor/untyped/state.hpp>
#include <devsel/tensor/untyped/views.hpp>

namespace devsel::detail {

DEVSEL_INLINE Layout transposed(Layout layout, std::int64_t a, std::int64_t b) {
  const int first = wrap_dim("transpose", a, layout.shape);
  const int second = wrap_dim("transpose", b, layout.shape);
  if (first == second) return layout;

  std::swap(layout.shape[first], layout.shape[second]);
  std::swap(layout.strides[first], layout.strides[second]);
  return layout;
}

DEVSEL_INLINE Layout permuted(const Layout& layout, const Shape& order) {
  Layout result{{}, {}, layout.offset};
  unsigned seen = 0;
  for (const std::int64_t dim : order) {
    const int d = wrap_dim("permute", dim, layout.shape);
    if (d == layout.dim() || ((seen >> d) & 1U) != 0) break;
    seen |= 1U << d;
    result.shape.push_back(layout.shape[d]);
    result.strides.push_back(layout.strides[d]);
  }
  if (result.dim() != layout.dim() || order.dim() != layout.dim()) {
    fail<ShapeError>("permute: {} does not name each dimension of shape {} once", order,
                     layout.shape);
  }
  return result;
}

DEVSEL_INLINE Layout moved(const Layout& layout, std::int64_t source, std::int64_t destination) {
  const int from = wrap_dim("movedim", source, layout.shape);
  const int to = wrap_dim("movedim", destination, layout.shape);
  if (from == to) return layout;
  return {layout.shape.without(from).with(to, layout.shape[from]),
          layout.strides.without(from).with(to, layout.strides[from]), layout.offset};
}

DEVSEL_INLINE Layout sliced(Layout layout, std::int64_t dim, std::int64_t begin, std::int64_t end,
                            std::int64_t step) {
  const int d = existing_dim("slice", dim, layout.shape);
  if (step < 1) fail<ShapeError>("slice: the step must be positive, but it is {}", step);

  const std::int64_t size = layout.shape[d];
  const auto clamp = [size](std::int64_t bound) {
    if (bound < 0) return bound < -size ? 0 : bound + size;
    return bound > size ? size : bound;
  };
  begin = clamp(begin);
  end = clamp(end);

  layout.shape[d] = end > begin ? ((end - begin - 1) / step) + 1 : 0;
  if (layout.numel() > 0) layout.offset += begin * layout.strides[d];
  if (layout.shape[d] > 1) layout.strides[d] *= step;
  return layout;
}

DEVSEL_INLINE Layout narrowed(const Layout& layout, std::int64_t dim, std::int64_t start,
                              std::int64_t length) {
  const std::int64_t size = layout.shape[existing_dim("narrow", dim, layout.shape)];
  const std::int64_t first = start < 0 ? start + size : start;
  if (first < 0 || length < 0 || length > size - first) {
    fail<ShapeError>("narrow: {} elements from {} do not fit in dimension {} of shape {}", length,
                     start, dim, layout.shape);
  }
  return sliced(layout, dim, first, first + length, 1);
}

DEVSEL_INLINE Layout selected(const Layout& layout, std::int64_t dim, std::int64_t index) {
  const int d = existing_dim("select", dim, layout.shape);
  const std::int64_t size = layout.shape[d];
  if (index < -size || index >= size) {
    fail<ShapeError>("select: index {} is out of range for dimension {} of shape {}", index, dim,
                     layout.shape);
  }
  const std::int64_t position = index < 0 ? index + size : index;
  const std::int64_t shift = layout.numel() > 0 ? position * layout.strides[d] : 0;
  return {layout.shape.without(d), layout.strides.without(d), layout.offset + shift};
}

DEVSEL_INLINE Layout expanded(const Layout& layout, const Shape& sizes, DType dtype) {
  const int extra = sizes.dim() - layout.dim();
  Layout result{sizes, sizes, layout.offset};
  for (int d = 0; d < layout.dim() && extra >= 0; ++d) {
    if (sizes[d + extra] == -1) result.shape[d + extra] = layout.shape[d];
  }
  check_shape("expand", result.shape, dtype);
  if (broadcast(layout.shape, result.shape) != result.shape) {
    fail<ShapeError>("expand: shape {} does not expand to {}", layout.shape, sizes);
  }

  for (int d = 0; d < sizes.dim(); ++d) result.strides[d] = layout.broadcast_stride(sizes, d);
  return result;
}

DEVSEL_INLINE Layout squeezed(const Layout& layout, std::int64_t dim) {
  const int d = wrap_dim("squeeze", dim, layout.shape);
  return layout.dim() > 0 && layout.shape[d] == 1 ? selected(layout, d, 0) : layout;
}

DEVSEL_INLINE Layout squeezed(Layout layout) {
  for (int d = layout.dim() - 1; d >= 0; --d) layout = squeezed(layout, d);
  return layout;
}

DEVSEL_INLINE Layout squeezed(Layout layout, const Shape& dims) {
  DimSet chosen;
  for (const std::int64_t dim : dims) {
    const int d = wrap_dim("squeeze", dim, layout.shape);
    if (chosen.contains(d)) fail<ShapeError>("squeeze: {} names dimension {} twice", dims, d);
    chosen.add(d);
  }

  for (int d = layout.dim() - 1; d >= 0; --d) {
    if (chosen.contains(d)) layout = squeezed(layout, d);
  }
  return layout;
}

DEVSEL_INLINE Layout unsqueezed(const Layout& layout, std::int64_t dim) {
  const int d = wrap_dim("unsqueeze", dim, layout.dim() + 1, layout.shape);
  const std::int64_t stride = d < layout.dim() ? layout.shape[d] * layout.strides[d] : 1;
  return {layout.shape.with(d, 1), layout.strides.with(d, stride), layout.offset};
}

DEVSEL_INLINE Layout diagonal_of(const Layout& layout, std::int64_t offset, std::int64_t dim1,
                                 std::int64_t dim2) {
  const int down = existing_dim("diagonal", dim1, layout.shape);
  const int across = existing_dim("diagonal", dim2, layout.shape);
  if (down == across)
    fail<ShapeError>("diagonal: {} and {} are the same dimension of shape {}", dim1, dim2,
                     layout.shape);

  const Layout part = offset >= 0
                          ? sliced(layout, across, offset, INT64_MAX, 1)
                          : sliced(layout, down, -std::max(offset, -INT64_MAX), INT64_MAX, 1);
  const auto replaced = [&](const Shape& values, std::int64_t last) {
    return values.without(std::max(down, across))
        .without(std::min(down, across))
        .with(values.dim() - 2, last);
  };
  return {replaced(part.shape, std::min(part.shape[down], part.shape[across])),
          replaced(part.strides, part.strides[down] + part.strides[across]), part.offset};
}

DEVSEL_INLINE Layout unfolded(const Layout& layout, std::int64_t dim, std::int64_t size,
                              std::int64_t step) {
  const int d = wrap_dim("unfold", dim, layout.shape);
  const std::int64_t length = length_along(layout.shape, d);
  if (size < 0 || size > length || step < 1) {
    fail<ShapeError>("unfold: windows of {} in steps of {} do not fit dimension {} of shape {}",
                     size, step, dim, layout.shape);
  }
  if (layout.dim() == 0) return {{size}, {1}, layout.offset};

  Layout result = layout;
  result.shape.push_back(size);
  result.strides.push_back(layout.strides[d]);
  result.shape[d] = ((length - size) / step) + 1;
  if (result.shape[d] > 1) result.strides[d] *= step;
  return result;
}

DEVSEL_INLINE Layout strided(const char* op, const Shape& shape, const Shape& strides,
                             std::int64_t offset, DType dtype) {
  check_shape(op, shape, dtype);
  bool is_valid = strides.dim() == shape.dim() && offset >= 0;
  auto end = static_cast<double>(offset);
  for (int d = 0; is_valid && d < shape.dim(); ++d) {
    is_valid = strides[d] >= 0;
    end += static_cast<double>(shape[d]) * static_cast<double>(strides[d]);
  }
  if (is_valid && end < 0x1p59) return {shape, strides, offset};
  fail<ShapeError>(
      "{}: strides {} from offset {} do not suit shape {}; each dimension needs one, and none may "
      "be negative",
      op, strides, offset, shape);
}

DEVSEL_INLINE Shape inferred(const char* op, const Shape& shape, const Shape& wanted, DType dtype) {
  Shape result = wanted;
  std::int64_t* open = nullptr;
  for (std::int64_t& size : result) {
    if (size != -1) continue;
    if (open != nullptr) fail<ShapeError>("{}: only one size in {} can be -1", op, wanted);
    open = &size;
    size = 1;
  }
  check_shape(op, result, dtype);

  if (open != nullptr) {
    if (result.numel() == 0) fail<ShapeError>("{}: the -1 in {} could be any size", op, wanted);
    *open = shape.numel() / result.numel();
  }
  if (result.numel() != shape.numel()) {
    fail<ShapeError>("{}: shape {} cannot hold the {} elements of shape {}", op, wanted,
                     shape.numel(), shape);
  }
  return result;
}

DEVSEL_INLINE Shape flattened(const Shape& shape, std::int64_t start_dim, std::int64_t end_dim) {
  const int first = wrap_dim("flatten", start_dim, shape);
  const int last = wrap_dim("flatten", end_dim, shape);
  if (first > last) {
    fail<ShapeError>("flatten: start_dim {} comes after end_dim {} in shape {}", start_dim, end_dim,
                     shape);
  }
  if (shape.empty()) return {1};

  Shape result;
  for (int d = 0; d < shape.dim(); ++d) {
    if (d == first) result.push_back(shape.product(first, last + 1));
    if (d < first || d > last) result.push_back(shape[d]);
  }
  return result;
}

DEVSEL_INLINE Shape unflattened(const Shape& shape, std::int64_t dim, const Shape& sizes,
                                DType dtype) {
  const int d = existing_dim("unflatten", dim, shape);
  if (sizes.empty()) throw ShapeError("unflatten: the list of sizes is empty");

  Shape result = shape.without(d);
  const Shape parts = inferred("unflatten", {shape[d]}, sizes, dtype);
  for (int i = 0; i < parts.dim(); ++i) result = result.with(d + i, parts[i]);
  return result;
}

}  // namespace devsel::detail
