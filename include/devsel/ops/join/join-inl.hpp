#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/tensor/gradient.hpp>

namespace devsel {
namespace detail {

/// Concatenates the tensors along `dim`, the only dimension in which their shapes may differ.
inline Handle joined(const char* op, const std::vector<Handle>& parts, int dim) {
  const TensorState& first = *parts.front();
  Shape shape = first.shape();
  shape[dim] = 0;
  for (const Handle& part : parts) {
    check_same_device(op, first.device(), part->device());
    if (__builtin_add_overflow(shape[dim], part->shape()[dim], &shape[dim])) {
      fail<ShapeError>("{}: the sizes along dimension {} overflow 64 bits", op, dim);
    }
  }

  Handle out = allocate(op, shape, first.dtype, first.device());
  Recording recording;
  std::int64_t start = 0;
  for (const Handle& part : parts) {
    const std::int64_t length = part->shape()[dim];
    const auto place_in = [dim, start, length](const Handle& whole) {
      return alias(*whole, narrowed(whole->layout, dim, start, length));
    };
    copy_on_device(op, *place_in(out), *part);
    recording.add(part, Rule{place_in});
    start += length;
  }

  recording.finish(op, *out);
  return out;
}

template <class T>
Shape first_shape(const char* op, const std::vector<Tensor<T>>& tensors) {
  if (tensors.empty()) fail<ShapeError>("{}: the list of tensors is empty", op);
  return tensors.front().shape();
}

template <Storable T>
Tensor<T> concatenated(const std::vector<Tensor<T>>& tensors, std::int64_t dim) {
  const Shape first = first_shape("cat", tensors);
  const int d = existing_dim("cat", dim, first);

  std::vector<Handle> parts;
  parts.reserve(tensors.size());
  for (const Tensor<T>& tensor : tensors) {
    if (tensor.dim() != first.dim() || tensor.shape().without(d) != first.without(d)) {
      fail<ShapeError>(
          "cat: tensor {} has shape {} and tensor 0 has shape {}, but only dimension {} may differ",
          parts.size(), tensor.shape(), first, dim);
    }
    parts.push_back(handle_of(tensor));
  }
  return Tensor<T>{joined("cat", parts, d)};
}

template <Storable T>
Tensor<T> stacked(const std::vector<Tensor<T>>& tensors, std::int64_t dim) {
  const Shape first = first_shape("stack", tensors);
  const int d = wrap_dim("stack", dim, first.dim() + 1, first);

  std::vector<Handle> parts;
  parts.reserve(tensors.size());
  for (const Tensor<T>& tensor : tensors) {
    if (tensor.shape() != first) {
      fail<ShapeError>("stack: tensor {} has shape {}, but tensor 0 has shape {}", parts.size(),
                       tensor.shape(), first);
    }
    parts.push_back(handle_of(tensor.unsqueeze(d)));
  }
  return Tensor<T>{joined("stack", parts, d)};
}

template <Storable T>
std::vector<Tensor<T>> split_by_sizes(const Tensor<T>& x, const std::vector<std::int64_t>& sizes,
                                      std::int64_t dim) {
  const std::int64_t total = x.size(existing_dim("split", dim, x.shape()));

  std::vector<Tensor<T>> pieces;
  std::int64_t start = 0;
  for (const std::int64_t size : sizes) {
    if (size < 0 || size > total - start) break;
    pieces.push_back(x.narrow(dim, start, size));
    start += size;
  }
  if (pieces.size() != sizes.size() || start != total) {
    fail<ShapeError>("split: these {} sizes do not make up dimension {} of shape {}", sizes.size(),
                     dim, x.shape());
  }
  return pieces;
}

template <Storable T>
std::vector<Tensor<T>> split_evenly(const Tensor<T>& x, std::int64_t split_size, std::int64_t dim) {
  const std::int64_t total = x.size(existing_dim("split", dim, x.shape()));
  if (split_size < 0 || (split_size == 0 && total > 0)) {
    fail<ShapeError>("split: dimension {} of shape {} cannot be cut into pieces of {}", dim,
                     x.shape(), split_size);
  }

  std::vector<Tensor<T>> pieces;
  std::int64_t start = 0;
  do {
    const std::int64_t size = std::min(split_size, total - start);
    pieces.push_back(x.narrow(dim, start, size));
    start += size;
  } while (start < total);
  return pieces;
}

}  // namespace detail

template <Storable T>
std::vector<Tensor<T>> chunk(const Tensor<T>& x, std::int64_t chunks, std::int64_t dim) {
  const std::int64_t total = x.size(detail::existing_dim("chunk", dim, x.shape()));
  if (chunks < 1) detail::fail<ShapeError>("chunk: chunks must be positive, but is {}", chunks);

  if (total == 0) return split(x, std::vector<std::int64_t>(static_cast<std::size_t>(chunks)), dim);
  return split(x, ((total - 1) / chunks) + 1, dim);
}

namespace detail {

DEVSEL_INSTANTIATE_FOR_ELEMENTS(concatenated);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(stacked);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(split_by_sizes);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(split_evenly);

}  // namespace detail

DEVSEL_INSTANTIATE_FOR_ELEMENTS(chunk);

}  // namespace devsel
