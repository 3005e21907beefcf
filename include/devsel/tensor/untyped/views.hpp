#pragma once

#include <cstdint>

#include <devsel/core/dtype.hpp>
#include <devsel/core/layout.hpp>

// The layout of each kind of view, with its arguments checked.

namespace devsel::detail {

Layout transposed(Layout layout, std::int64_t a, std::int64_t b);

Layout permuted(const Layout& layout, const Shape& order);

Layout moved(const Layout& layout, std::int64_t source, std::int64_t destination);

/// As in Python: negative bounds count from the end, and bounds beyond either end are clamped.
Layout sliced(Layout layout, std::int64_t dim, std::int64_t begin, std::int64_t end,
              std::int64_t step);

Layout narrowed(const Layout& layout, std::int64_t dim, std::int64_t start, std::int64_t length);

Layout selected(const Layout& layout, std::int64_t dim, std::int64_t index);

/// A size of -1 keeps that dimension as it is.
Layout expanded(const Layout& layout, const Shape& sizes, DType dtype);

Layout squeezed(const Layout& layout, std::int64_t dim);

Layout squeezed(Layout layout);

Layout squeezed(Layout layout, const Shape& dims);

Layout unsqueezed(const Layout& layout, std::int64_t dim);

Layout diagonal_of(const Layout& layout, std::int64_t offset, std::int64_t dim1, std::int64_t dim2);
Layout unfolded(const Layout& layout, std::int64_t dim, std::int64_t size, std::int64_t step);

/// A layout that the user has spelt out. Its span in bytes fits in 64 bits.
Layout strided(const char* op, const Shape& shape, const Shape& strides, std::int64_t offset,
               DType dtype);

/// `wanted`, with a size of -1 worked out so that it has as many elements as `shape`.
Shape inferred(const char* op, const Shape& shape, const Shape& wanted, DType dtype);

Shape unflattened(const Shape& shape, std::int64_t dim, const Shape& sizes, DType dtype);
Shape flattened(const Shape& shape, std::int64_t start_dim, std::int64_t end_dim);

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/tensor/untyped/views-inl.hpp>
#endif
