// A column-major reference for C = alpha op(A) op(B) + beta C, written from the BLAS definition.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "cublas/handle.hpp"
#include "cudart/handles.hpp"
#include "library/stand_in.hpp"
#include "machine/diagnosis.hpp"
#include "memory/accessor.hpp"

using namespace devsel::sim;

namespace {

using Index = std::int64_t;

// How much of the workspace a product scribbles on: enough to race with another stream's use of it.
constexpr std::size_t workspace_bytes_used = 256;

/// A batch of matrices. Its rows and columns are those of op(X).
struct Matrix {
  const void* data;
  cublasOperation_t operation;
  Index rows;
  Index columns;
  Index leading;
  Index stride;

  bool transposed() const { return operation != CUBLAS_OP_N; }
  Index stored_rows() const { return transposed() ? columns : rows; }
  Index stored_columns() const { return transposed() ? rows : columns; }

  bool is_valid() const {
    const bool known =
        operation == CUBLAS_OP_N || operation == CUBLAS_OP_T || operation == CUBLAS_OP_C;
    return known && rows >= 0 && columns >= 0 && leading >= std::max<Index>(1, stored_rows());
  }

  template <class T>
  Address element(Index batch, Index stored_row, Index stored_column) const {
    const Index offset = batch * stride + stored_column * leading + stored_row;
    const Address address = address_of(data) + static_cast<Address>(offset) * sizeof(T);
    if (address % sizeof(T) != 0) diagnose("misaligned address: a matrix at ", Hex{address});
    return address;
  }
};

/// The operands are In and the result Out. T is the type of the scalars.
template <class T, class In = T, class Out = T>
struct Gemm {
  Matrix a, b, c;
  Index batches;
  T alpha, beta;
  cublasContext handle;

  void operator()(const Operation& operation) const {
    Accessor memory(operation, Engine::kernel);
    if (const std::size_t used = std::min(handle.workspace_size, workspace_bytes_used); used > 0) {
      memory.touch<Access::write>(handle.workspace + handle.workspace_size - 1, 1);
      std::memset(memory.touch<Access::write>(handle.workspace, used), 0xFF, used);
    }

    for (Index batch = 0; batch < batches; ++batch) store(memory, batch, product(memory, batch));
  }

  template <class Stored>
  static T read(Accessor& memory, Address address) {
    Stored value;
    std::memcpy(static_cast<void*>(&value), memory.touch<Access::read>(address, sizeof value),
                sizeof value);
    return static_cast<T>(value);
  }

  /// op(X), dense and column-major.
  std::vector<T> load(Accessor& memory, const Matrix& matrix, Index batch) const {
    const bool uses_tf32 = (handle.math_mode & 0xF) == CUBLAS_TF32_TENSOR_OP_MATH;
    std::vector<T> dense(static_cast<std::size_t>(matrix.rows * matrix.columns));

    for (Index column = 0; column < matrix.stored_columns(); ++column) {
      for (Index row = 0; row < matrix.stored_rows(); ++row) {
        const Index at =
            matrix.transposed() ? row * matrix.rows + column : column * matrix.rows + row;
        T& value = dense[static_cast<std::size_t>(at)];
        value = read<In>(memory, matrix.element<In>(batch, row, column));
        if constexpr (sizeof(In) == 4) value = uses_tf32 ? round_to_tf32(value) : value;
      }
    }
    return dense;
  }

  std::vector<double> product(Accessor& memory, Index batch) const {
    std::vector<double> sums(static_cast<std::size_t>(c.rows * c.columns));
    if (alpha == 0) return sums;

    const std::vector<T> left = load(memory, a, batch);
    const std::vector<T> right = load(memory, b, batch);
    for (Index column = 0; column < c.columns; ++column) {
      double* sum = sums.data() + column * c.rows;
      for (Index inner = 0; inner < a.columns; ++inner) {
        const T* left_column = left.data() + inner * a.rows;
        const double factor = right[static_cast<std::size_t>(column * b.rows + inner)];
        for (Index row = 0; row < c.rows; ++row) sum[row] += left_column[row] * factor;
      }
    }
    return sums;
  }

  void store(Accessor& memory, Index batch, const std::vector<double>& sums) const {
    const double* sum = sums.data();
    for (Index column = 0; column < c.columns; ++column) {
      for (Index row = 0; row < c.rows; ++row) {
        // With beta at 0, C is not read, so it may hold NaNs or nothing at all.
        const Address address = c.element<Out>(batch, row, column);
        const double old = beta != 0 ? read<Out>(memory, address) : 0;
        const Out value = static_cast<T>(alpha * *sum++ + static_cast<double>(beta) * old);
        std::memcpy(memory.touch<Access::write>(address, sizeof value), &value, sizeof value);
      }
    }
  }
};

template <class T, class In, class Out>
cublasStatus_t gemm(const char* name, cublasHandle_t handle, cublasOperation_t op_a,
                    cublasOperation_t op_b, Index m, Index n, Index k, const T* alpha, const In* a,
                    Index lda, Index stride_a, const In* b, Index ldb, Index stride_b,
                    const T* beta, Out* c, Index ldc, Index stride_c, Index batches) {
  return cublas_call(name, handle, [&] {
    const Matrix left = {a, op_a, m, k, lda, stride_a};
    const Matrix right = {b, op_b, k, n, ldb, stride_b};
    const Matrix result = {c, CUBLAS_OP_N, m, n, ldc, stride_c};
    require_valid(left.is_valid() && right.is_valid() && result.is_valid());
    require_valid(batches >= 0 && alpha != nullptr && beta != nullptr);
    // Without this flag the real library may round partial sums to the result's type.
    if (sizeof(Out) == 2 &&
        (handle->math_mode & CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) == 0) {
      diagnose(name, " may sum in half precision, as the math mode allows it");
    }
    if (m == 0 || n == 0 || batches == 0) return;

    // The real library's failure here is its kernel launch's, and says nothing of the cause.
    Stream& stream = resolve(handle->stream);
    require(handle->device == current_device() && handle->device == stream.id.device);

    ++machine().counters.gemms;
    machine().counters.gemm_bytes +=
        batches * ((m * k + k * n) * Index{sizeof(In)} + m * n * Index{sizeof(Out)});
    machine().counters.kernel_streams.insert(stream.id);
    scheduler().enqueue(stream, name,
                        Gemm<T, In, Out>{left, right, result, batches, *alpha, *beta, *handle});
  });
}

}  // namespace

// Of the manual's table of types, only the rows for 16-bit operands that are summed in float.
cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k,
    const void* alpha, const void* a, cudaDataType a_type, int lda, long long stride_a,
    const void* b, cudaDataType b_type, int ldb, long long stride_b, const void* beta, void* c,
    cudaDataType c_type, int ldc, long long stride_c, int batches, cublasComputeType_t compute_type,
    cublasGemmAlgo_t algorithm) {
  const char* const name = __func__;
  const auto multiply = [&]<class In>(const In* left) {
    const auto into = [&](auto* out) {
      return gemm(name, handle, op_a, op_b, m, n, k, static_cast<const float*>(alpha), left, lda,
                  stride_a, static_cast<const In*>(b), ldb, stride_b,
                  static_cast<const float*>(beta), out, ldc, stride_c, batches);
    };
    return c_type == CUDA_R_32F ? into(static_cast<float*>(c)) : into(static_cast<In*>(c));
  };

  const bool is_listed = a_type == b_type && (c_type == a_type || c_type == CUDA_R_32F) &&
                         compute_type == CUBLAS_COMPUTE_32F && algorithm == CUBLAS_GEMM_DEFAULT;
  if (is_listed && a_type == CUDA_R_16F) return multiply(static_cast<const __half*>(a));
  if (is_listed && a_type == CUDA_R_16BF) return multiply(static_cast<const __nv_bfloat16*>(a));
  return cublas_call(name, handle, [] { throw CublasError{CUBLAS_STATUS_NOT_SUPPORTED}; });
}

// The eight entry points differ only in their name, their element type and their index type.
#define DEVSEL_DEFINE_GEMM(name, suffix, T, Int)                                                  \
  cublasStatus_t name##_v2##suffix(                                                               \
      cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, Int m, Int n, Int k, \
      const T* alpha, const T* a, Int lda, const T* b, Int ldb, const T* beta, T c[], Int ldc) {  \
    return gemm(#name, handle, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, \
                1);                                                                               \
  }                                                                                               \
  cublasStatus_t name##StridedBatched##suffix(                                                    \
      cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, Int m, Int n, Int k, \
      const T* alpha, const T* a, Int lda, long long stride_a, const T* b, Int ldb,               \
      long long stride_b, const T* beta, T c[], Int ldc, long long stride_c, Int batches) {       \
    return gemm(#name "StridedBatched", handle, op_a, op_b, m, n, k, alpha, a, lda, stride_a, b,  \
                ldb, stride_b, beta, c, ldc, stride_c, batches);                                  \
  }

DEVSEL_DEFINE_GEMM(cublasSgemm, , float, int)
DEVSEL_DEFINE_GEMM(cublasDgemm, , double, int)
DEVSEL_DEFINE_GEMM(cublasSgemm, _64, float, std::int64_t)
DEVSEL_DEFINE_GEMM(cublasDgemm, _64, double, std::int64_t)
