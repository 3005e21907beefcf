#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <devsel/data/dataset.hpp>
#include <devsel/ops/gather_scatter.hpp>
#include <devsel/tensor/factories.hpp>

// From samples to batches. A batch is a list of columns: one tensor for each part of a sample.

namespace devsel {
namespace data {

/// A dataset failed to give a sample. What it threw is nested inside: see std::rethrow_if_nested.
class DEVSEL_EXPORT SampleError : public Error, public std::nested_exception {
 public:
  SampleError(std::int64_t index, const std::string& cause)
      : Error{"DataLoader: sample " + std::to_string(index) + ": " + cause}, index_{index} {}

  std::int64_t index() const { return index_; }

 private:
  std::int64_t index_;
};

}  // namespace data

namespace detail {

using Columns = std::vector<Handle>;

/// The memory that one batch is gathered into: new, or that of a batch which has been uploaded.
class BatchBuffers {
 public:
  explicit BatchBuffers(bool pinned) : pinned_{pinned} {}

  /// Uninitialised room for a column, on the device where its samples are.
  Handle column(std::size_t position, const Shape& shape, DType dtype, Device device) {
    if (!pinned_ || device.is_cuda()) return allocate("DataLoader", shape, dtype, device);

    if (kept_.size() <= position) kept_.resize(position + 1);
    Handle& kept = kept_[position];
    if (kept == nullptr || kept->layout.numel() < shape.numel()) {
      kept = allocate_pinned("DataLoader", shape, dtype);
    }
    return alias(*kept, Layout::contiguous(shape));
  }

 private:
  bool pinned_;
  Columns kept_;
};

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
  requires requires { std::tuple_size<Tuple<Parts...>>::value; }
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

/// One sample's parts, which must have the shapes of the rows in `columns`, if there are any yet.
template <class D>
Columns fetch_sample(const D& dataset, std::int64_t index, const Columns& columns) {
  try {
    Columns parts = FormOf<D>::parts(dataset[static_cast<decltype(dataset.size())>(index)]);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const Shape expected = columns[i]->shape().without(0);
      if (parts[i]->shape() == expected) continue;
      fail<ShapeError>("it has shape {}, but the first in its batch has shape {}",
                       parts[i]->shape(), expected);
    }
    return parts;
  } catch (const std::exception& error) {
    throw data::SampleError{index, error.what()};
  } catch (...) {
    throw data::SampleError{index, "the dataset threw something that is no std::exception"};
  }
}

template <data::Dataset D>
Columns collate(const D& dataset, std::span<const std::int64_t> indices, BatchBuffers& buffers) {
  Columns columns;
  std::int64_t row = 0;
  for (const std::int64_t index : indices) {
    const Columns parts = fetch_sample(dataset, index, columns);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const TensorState& part = *parts[i];
      if (row == 0) {
        const Shape shape = part.shape().with(0, std::ssize(indices));
        columns.push_back(buffers.column(i, shape, part.dtype, part.device()));
      }
      const Handle place = alias(*columns[i], selected(columns[i]->layout, 0, row));
      copy_into("DataLoader", *place, parts[i], CopyMode::blocking);
    }
    ++row;
  }
  return columns;
}

/// The rows `indices` of one of a TensorDataset's tensors.
inline Handle gather_column(const Handle& source, std::span<const std::int64_t> indices,
                            std::size_t position, BatchBuffers& buffers) {
  Shape shape = source->shape();
  shape[0] = std::ssize(indices);
  Handle column = buffers.column(position, shape, source->dtype, source->device());

  const Tensor<std::int64_t> rows = borrow(const_cast<std::int64_t*>(indices.data()), {shape[0]});
  const auto index = slice_index("DataLoader", rows.to(source->device(), non_blocking), shape, 0);
  gather_into("DataLoader", *column, *source, 0, *handle_of(index));
  return column;
}

/// Tensors need no samples to be made: their rows are gathered in one pass.
template <class... Ts>
Columns collate(const data::TensorDataset<Ts...>& dataset, std::span<const std::int64_t> indices,
                BatchBuffers& buffers) {
  std::size_t position = 0;
  const auto gather_all = [&](const auto&... tensor) {
    return Columns{gather_column(handle_of(tensor), indices, position++, buffers)...};
  };
  return std::apply(gather_all, dataset.tensors());
}

}  // namespace detail
}  // namespace devsel
