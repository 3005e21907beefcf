#pragma once

#include <cuda_runtime.h>
#include <concepts>
#include <cstddef>
#include <string>

#include <devsel/backend/cuda/libraries/shared_library.hpp>
#include <devsel/core/dtype.hpp>

namespace devsel::detail::gpu {

/// cuBLAS's functions, loaded at run time: linking it would slow every program's start-up, and make
/// it fail where cuBLAS is absent. They are declared here, so that a toolkit without cuBLAS can
/// build devsel too.
struct CublasApi {
  using Handle = void*;

  enum class Status : int {
    success = 0,
    not_initialized = 1,
    allocation_failed = 3,
    architecture_mismatch = 8,
    not_supported = 15,
  };

  /// The last has a flag without which partial sums may be rounded to a half-precision result's
  /// type.
  enum class MathMode : int { full_precision = 0, tf32 = 3, float_sums = 16 };

  enum class DataType : int { float32 = 0, float16 = 2, bfloat16 = 14 };
  static constexpr int compute_in_float = 68;
  static constexpr int default_algorithm = -1;

  static DataType data_type(DType dtype) {
    if (dtype == DType::float32) return DataType::float32;
    return dtype == DType::float16 ? DataType::float16 : DataType::bfloat16;
  }

  template <class T>
  using BatchedGemm = Status (*)(Handle handle, int transpose_a, int transpose_b, int m, int n,
                                 int k, const T* alpha, const T* a, int lda, long long stride_a,
                                 const T* b, int ldb, long long stride_b, const T* beta, T* c,
                                 int ldc, long long stride_c, int batch);

  CublasApi() {
    library.bind(create, "cublasCreate_v2");
    library.bind(set_stream, "cublasSetStream_v2");
    library.bind(set_workspace, "cublasSetWorkspace_v2");
    library.bind(set_math_mode, "cublasSetMathMode");
    library.bind(describe, "cublasGetStatusString");
    library.bind(sgemm, "cublasSgemmStridedBatched");
    library.bind(dgemm, "cublasDgemmStridedBatched");
    library.bind(mixed_gemm, "cublasGemmStridedBatchedEx");
  }

  template <class T>
  BatchedGemm<T> gemm() const {
    if constexpr (std::same_as<T, float>) {
      return sgemm;
    } else {
      return dgemm;
    }
  }

  SharedLibrary library{library_file("cublas", CUDART_VERSION / 1000)};
  Status (*create)(Handle* handle) = nullptr;
  Status (*set_stream)(Handle handle, cudaStream_t stream) = nullptr;
  Status (*set_workspace)(Handle handle, void* workspace, std::size_t bytes) = nullptr;
  Status (*set_math_mode)(Handle handle, MathMode mode) = nullptr;
  const char* (*describe)(Status status) = nullptr;
  BatchedGemm<float> sgemm = nullptr;
  BatchedGemm<double> dgemm = nullptr;
  Status (*mixed_gemm)(Handle handle, int transpose_a, int transpose_b, int m, int n, int k,
                       const void* alpha, const void* a, DataType a_type, int lda,
                       long long stride_a, const void* b, DataType b_type, int ldb,
                       long long stride_b, const void* beta, void* c, DataType c_type, int ldc,
                       long long stride_c, int batch, int compute_type, int algorithm) = nullptr;
};

}  // namespace devsel::detail::gpu
