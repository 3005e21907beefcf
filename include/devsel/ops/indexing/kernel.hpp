#pragma once

#include <cstddef>
#include <cstdint>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/backend/common/walk.hpp>
#include <devsel/core/dtype.hpp>
#include <devsel/core/fault.hpp>

// These kernels iterate over the shape of an index tensor. One operand has a stride of 0 along its
// indexed dimension, where the index gives the position instead. To take whole slices, callers
// expand the index. A bad index is reported and skipped.

namespace devsel::detail {

struct IndexedDim {
  std::int64_t size;
  std::int64_t stride;
};

/// out[i, j, k] = in[i, index[i, j, k], k], for elements of any type.
struct Gather {
  void* out;
  const void* in;
  const std::int64_t* index;
  std::size_t element_size;
  IndexedDim dim;  ///< Of `in`.
  Walk<3> walk;    ///< Over out, in, then index.
  FaultReporter faults;
};

/// out[i, index[i, j, k], k] = in[i, j, k]. The fields are a Gather's, but `dim` is that of `out`.
struct Scatter {
  Gather operands;
};

/// The types that a GPU can add atomically.
template <class T>
concept AtomicAddable = Element<T> && sizeof(T) >= 4;

/// The type in which scattered values of T are combined.
template <class T>
using Combined = std::conditional_t<AtomicAddable<compute_t<T>>, compute_t<T>, std::int32_t>;

/// out[i, index[i, j, k], k] += in[i, j, k].
template <AtomicAddable T>
struct ScatterAdd {
  T* out;
  const T* in;
  const std::int64_t* index;
  IndexedDim dim;  ///< Of `out`.
  Walk<3> walk;    ///< Over out, in, then index.
  FaultReporter faults;
};

enum class Combine : std::uint8_t { add, multiply, maximum, minimum };

/// Like ScatterAdd, with one of the other ways to combine.
template <AtomicAddable T>
struct ScatterCombine {
  ScatterAdd<T> operands;
  Combine combine;

  DEVSEL_HOST_DEVICE T operator()(T old, T term) const {
    if (combine == Combine::multiply) return Mul{}(old, term);
    return combine == Combine::maximum ? Maximum{}(old, term) : Minimum{}(old, term);
  }
};

using IndexingKernels =
    TypeList<UntypedOp<Gather>, UntypedOp<Scatter>, TypedOp<ScatterAdd>, TypedOp<ScatterCombine>>;

}  // namespace devsel::detail
