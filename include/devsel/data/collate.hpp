#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <iterator>
#include <new>
#include <span>
#include <string>
#include <tuple>

#include <devsel/data/dataset.hpp>
#include <devsel/data/sample_form.hpp>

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

/// The memory that one batch is gathered into. It is either new, or reused from a batch that has
/// been uploaded.
class BatchBuffers {
 public:
  explicit BatchBuffers(bool pinned) : pinned_{pinned} {}

  /// An uninitialised tensor for one column, on the device that its samples are on.
  Handle column(std::size_t position, const Shape& shape, DType dtype, Device device);

 private:
  bool pinned_;
  Columns kept_;
};

/// Fetches one sample as a list of tensors, which must have the shapes of the rows in `columns`
/// unless that is still empty.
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
  } catch (const OutOfMemory& error) {
    // Out-of-memory errors are not wrapped in a SampleError, since the caller must fix them and the
    // sample is not at fault.
    fail<OutOfMemory>("DataLoader: sample {}: {}", index, error.what());
  } catch (const std::bad_alloc&) {
    throw;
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
Handle gather_column(const Handle& source, std::span<const std::int64_t> indices,
                     std::size_t position, BatchBuffers& buffers);

/// A TensorDataset is not read sample by sample: each tensor's rows are gathered in one pass.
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

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/data/collate-inl.hpp>
#endif
