#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>

#include <devsel/data/collate.hpp>
#include <devsel/data/dataset.hpp>
#include <devsel/data/sample_form.hpp>
#include <devsel/ops/factories/borrow.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/indexing/gather_scatter.hpp>

namespace devsel::detail {

DEVSEL_INLINE Handle BatchBuffers::column(std::size_t position, const Shape& shape, DType dtype,
                                          Device device) {
  if (!pinned_ || device.is_cuda()) return allocate("DataLoader", shape, dtype, device);

  if (kept_.size() <= position) kept_.resize(position + 1);
  Handle& kept = kept_[position];
  if (kept == nullptr || kept->layout.numel() < shape.numel()) {
    kept = allocate_pinned("DataLoader", shape, dtype);
  }
  return alias(*kept, Layout::contiguous(shape));
}

DEVSEL_INLINE Handle gather_column(const Handle& source, std::span<const std::int64_t> indices,
                                   std::size_t position, BatchBuffers& buffers) {
  Shape shape = source->shape();
  shape[0] = std::ssize(indices);
  Handle column = buffers.column(position, shape, source->dtype, source->device());

  const Tensor<std::int64_t> rows = borrow(const_cast<std::int64_t*>(indices.data()), {shape[0]});
  const auto index = slice_index("DataLoader", rows.to(source->device(), non_blocking), shape, 0);
  gather_into("DataLoader", *column, *source, 0, *handle_of(index));
  return column;
}

}  // namespace devsel::detail
