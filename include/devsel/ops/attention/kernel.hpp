#pragma once

#include <devsel/backend/common/gemm.hpp>
#include <devsel/backend/common/op_list.hpp>

namespace devsel::detail {

/// Computes each NaN of a finished product again, without the terms whose factor from A is zero.
/// A key that attention has masked then has no effect, even if it holds NaN or infinity.
template <FloatingPoint T>
struct SkipZeroTerms {
  Gemm<T> product;
};

using AttentionKernels = TypedOps<SkipZeroTerms>;

}  // namespace devsel::detail
