#pragma once

#include <algorithm>
#include <climits>
#include <concepts>
#include <cstdint>
#include <optional>

#include <devsel/backend/common/gemm.hpp>
#include <devsel/backend/cuda/kernels/copy.cuh>
#include <devsel/backend/cuda/kernels/tiled_gemm.cuh>
#include <devsel/backend/cuda/launch/launch.cuh>
#include <devsel/backend/cuda/launch/scratch.cuh>
#include <devsel/backend/cuda/libraries/cublas.cuh>
#include <devsel/backend/cuda/libraries/epilogue.cuh>

namespace devsel::detail {
namespace gpu {

/// Copies `in` to a contiguous `out` of a shape that it broadcasts to.
inline void copy_to_contiguous(void* out, const Shape& shape, const void* in, const Layout& layout,
                               std::size_t element_size, const CudaTarget& target) {
  const Layout contiguous = Layout::contiguous(shape);
  const StridedCopy copy{out, in, element_size, Walk<2>::over(shape, {&contiguous, &layout})};
  run_on_cuda(copy, target);
}

/// Describes a row-major matrix to cuBLAS, which is column-major and so sees its transpose. Empty
/// if cuBLAS does not support its strides.
template <class T>
std::optional<BlasOperand<T>> blas_view(const Matrices<T>& x, std::int64_t rows,
                                        std::int64_t columns) {
  // The stride of a dimension of size 1 means nothing, but cuBLAS checks it all the same.
  const std::int64_t row_pitch = rows == 1 ? columns : x.row_stride;
  const std::int64_t column_pitch = columns == 1 ? rows : x.column_stride;

  if ((columns == 1 || x.column_stride == 1) && row_pitch >= columns && row_pitch <= INT_MAX) {
    return BlasOperand<T>{x.data, false, static_cast<int>(row_pitch), x.batch_stride};
  }
  if ((rows == 1 || x.row_stride == 1) && column_pitch >= rows && column_pitch <= INT_MAX) {
    return BlasOperand<T>{x.data, true, static_cast<int>(column_pitch), x.batch_stride};
  }
  return std::nullopt;
}

/// Like blas_view, but makes a contiguous `copy` if the strides are not supported. Empty if there
/// is no memory for the copy, since a broadcast operand can be far larger than its storage.
template <class T>
std::optional<BlasOperand<T>> blas_operand(const Matrices<T>& x, Shape shape,
                                           std::optional<Scratch<T>>& copy,
                                           const CudaTarget& target) {
  const std::int64_t rows = shape[1];
  const std::int64_t columns = shape[2];
  if (const auto view = blas_view(x, rows, columns)) return view;

  if (x.batch_stride == 0) shape[0] = 1;
  try {
    copy.emplace(shape.numel(), target);
  } catch (const OutOfMemory&) {
    return std::nullopt;
  }

  const Layout layout{shape, Shape{x.batch_stride, x.row_stride, x.column_stride}};
  copy_to_contiguous(copy->data(), shape, x.data, layout, sizeof(T), target);
  return BlasOperand<T>{copy->data(), false, static_cast<int>(columns),
                        shape[0] == 1 ? 0 : rows * columns};
}

struct BlasOptions {
  DType operands;
  DType result;
  bool adds = false;  ///< To what the output holds.
  bool may_use_tf32 = allows_tf32();
};

/// Returns false if cuBLAS cannot do it.
template <class T, class AnyGemm>
bool try_cublas(const AnyGemm& gemm, const BlasOptions& options, const CudaTarget& target) {
  const bool sizes_fit = std::min({gemm.batch, gemm.m, gemm.n, gemm.k}) > 0 &&
                         std::max({gemm.m, gemm.n, gemm.k}) <= INT_MAX;
  if (!sizes_fit || !Cublas::instance().start(target)) return false;

  std::optional<Scratch<T>> copy_of_a;
  std::optional<Scratch<T>> copy_of_b;
  const auto a = blas_operand(gemm.a, Shape{gemm.batch, gemm.m, gemm.k}, copy_of_a, target);
  if (!a) return false;
  const auto b = blas_operand(gemm.b, Shape{gemm.batch, gemm.k, gemm.n}, copy_of_b, target);
  if (!b) return false;

  const bool has_bias = gemm.bias != nullptr;
  if (has_bias) {
    copy_to_contiguous(gemm.out, Shape{gemm.batch * gemm.m, gemm.n}, gemm.bias,
                       Layout::contiguous(Shape{gemm.n}), element_size(options.result), target);
  }

  // Read as column-major, our row-major a x b is b x a.
  return Cublas::instance().multiply<T>({.m = static_cast<int>(gemm.n),
                                         .n = static_cast<int>(gemm.m),
                                         .k = static_cast<int>(gemm.k),
                                         .batch = gemm.batch,
                                         .a = *b,
                                         .b = *a,
                                         .beta = has_bias || options.adds,
                                         .c = gemm.out,
                                         .operands = options.operands,
                                         .result = options.result,
                                         .may_use_tf32 = options.may_use_tf32},
                                        target);
}

}  // namespace gpu

template <class T>
void run_on_cuda(const Gemm<T>& gemm, const CudaTarget& target) {
  if constexpr (FloatingPoint<T>) {
    const auto attempt = [&] {
      return gpu::try_cublas<T>(gemm, {dtype_of<T>, dtype_of<T>}, target);
    };
    if (gpu::retry_after_emptying_cache(target, attempt)) return;
  }
  target.note(Provider::built_in);
  gpu::tiled_gemm(gemm, target);
}

template <std::same_as<HalfGemm> Request>
void run_on_cuda(const Request& gemm, const CudaTarget& target) {
  // Before Ampere a GPU has no bfloat16 units, and the float product is the faster.
  if (gemm.operands == DType::bfloat16 && gpu::major_version(target.gpu.index()) < 8) return;
  *gemm.is_done = gpu::retry_after_emptying_cache(target, [&] {
    return gpu::try_cublas<std::uint16_t>(gemm, {gemm.operands, gemm.result}, target);
  });
}

template <std::same_as<FusedGemm> Request>
void run_on_cuda(const Request& gemm, const CudaTarget& target) {
  const auto a = gpu::blas_view(gemm.a, gemm.m, gemm.k);
  const auto b = gpu::blas_view(gemm.b, gemm.k, gemm.n);
  if (!a || !b || std::max({gemm.m, gemm.n, gemm.k}) > INT_MAX) return;

  // Read as column-major, our row-major a x b is b x a.
  const gpu::BlasProduct<void> product{static_cast<int>(gemm.n),
                                       static_cast<int>(gemm.m),
                                       static_cast<int>(gemm.k),
                                       1,
                                       *b,
                                       *a,
                                       false,
                                       gemm.out,
                                       gemm.operands,
                                       gemm.result,
                                       allows_tf32()};
  *gemm.is_done = gpu::multiply_with_epilogue(product, gemm.bias, gemm.activation, target);
}

}  // namespace devsel::detail
