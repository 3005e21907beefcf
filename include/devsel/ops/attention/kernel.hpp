#pragma once

#include <devsel/backend/common/dropout_mask.hpp>
#include <devsel/backend/common/gemm.hpp>
#include <devsel/backend/common/matrix_view.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/backend/common/walk.hpp>

namespace devsel::detail {

/// Where one head lies in each operand. The gradients are contiguous, in their operands' shapes.
struct HeadPlace {
  enum Operand {
    query,
    key,
    value,
    mask,
    scores,
    head,
    query_grad,
    key_grad,
    value_grad,
    mask_grad,
    count
  };

  std::int64_t offsets[count];
};

using HeadWalk = Walk<HeadPlace::count>;

/// One head's operands. No size may be zero.
template <class T>
struct AttentionHead {
  MatrixView<T> query;
  MatrixView<T> key;
  MatrixView<T> value;
  MatrixView<T> bias;        ///< Added to the scores. Its data may be null.
  MatrixView<bool> visible;  ///< Likewise.
  bool is_causal;
  T scale;
  DropoutMask<T> dropout;
  std::int64_t first_score = 0;  ///< The position of its scores among those of all the heads.

  DEVSEL_HOST_DEVICE AttentionHead at(const HeadPlace& place) const {
    AttentionHead head = *this;
    head.query.data += place.offsets[HeadPlace::query];
    head.key.data += place.offsets[HeadPlace::key];
    head.value.data += place.offsets[HeadPlace::value];
    if (bias.data != nullptr) head.bias.data += place.offsets[HeadPlace::mask];
    if (visible.data != nullptr) head.visible.data += place.offsets[HeadPlace::mask];
    head.first_score = place.offsets[HeadPlace::scores];
    return head;
  }

  /// How many keys the queries before `bottom` can see.
  DEVSEL_HOST_DEVICE std::int64_t keys_before(std::int64_t bottom) const {
    return is_causal ? smaller(bottom, key.rows) : key.rows;
  }

  DEVSEL_HOST_DEVICE bool hides_keys() const {
    return is_causal || bias.data != nullptr || visible.data != nullptr || dropout.drops();
  }
};

template <FloatingPoint T>
struct Attend {
  T* out;     ///< Contiguous.
  T* scales;  ///< For each row of `out`, the peak and the share that give its weights. May be null.
  AttentionHead<T> first;
  HeadWalk heads;
};

/// Adds to the gradients that are not null, which start as zeros. It computes the weights again.
template <FloatingPoint T>
struct AttendGradient {
  T* query_grad;
  T* key_grad;
  T* value_grad;
  T* bias_grad;
  std::int64_t bias_grad_strides[2];  ///< Between rows and between columns; 0 if it broadcasts.

  const T* grad;  ///< These three are contiguous.
  const T* out;
  const T* scales;

  AttentionHead<T> first;
  HeadWalk apart;     ///< Over heads that add to different places, and so may run at once.
  HeadWalk together;  ///< From each of those, over the heads that share a gradient with it.

  /// The head that is the `i`th of `apart` and the `j`th of `together`.
  DEVSEL_HOST_DEVICE HeadPlace place_of(std::int64_t i, std::int64_t j) const {
    HeadPlace place;
    HeadPlace step;
    apart.locate(i, place.offsets);
    together.locate(j, step.offsets);
    for (int operand = 0; operand < HeadPlace::count; ++operand)
      place.offsets[operand] += step.offsets[operand];
    return place;
  }
};

/// Attention in half precision with no mask, if a library takes the case.
struct HalfAttend : GpuOnly {
  /// [batch, heads, length, width]
  struct Operand {
    const void* data;
    std::int64_t sizes[4];
    std::int64_t strides[4];
  };

  DType dtype;
  void* out;  ///< Contiguous.
  Operand query;
  Operand key;  ///< Its heads may each serve several of the query's.
  Operand value;
  float scale;
  bool is_frozen;  ///< Whether it will run often enough to repay any planning.
  bool* is_done;
};

/// Computes each NaN of a finished product again, without the terms whose factor from A is zero.
/// A key that attention has masked then has no effect, even if it holds NaN or infinity.
template <FloatingPoint T>
struct SkipZeroTerms {
  Gemm<T> product;
};

using AttentionKernels =
    Concat<TypedOps<Attend, AttendGradient, SkipZeroTerms>, TypeList<UntypedOp<HalfAttend>>>;

}  // namespace devsel::detail
