#pragma once

#include <cuda_runtime.h>
#include <concepts>
#include <cstddef>
#include <string>

#include <devsel/backend/cuda/libraries/shared_library.cuh>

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
    not_supported = 15,
  };

  enum class MathMode : int { full_precision = 0, tf32 = 3 };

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
  }

  template <class T>
  BatchedGemm<T> gemm() const {
    if constexpr (std::same_as<T, float>) {
      return sgemm;
    } else {
      return dgemm;
    }
  }

  SharedLibrary library{"libcublas.so." + std::to_string(CUDART_VERSION / 1000)};
  Status (*create)(Handle* handle) = nullptr;
  Status (*set_stream)(Handle handle, cudaStream_t stream) = nullptr;
  Status (*set_workspace)(Handle handle, void* workspace, std::size_t bytes) = nullptr;
  Status (*set_math_mode)(Handle handle, MathMode mode) = nullptr;
  const char* (*describe)(Status status) = nullptr;
  BatchedGemm<float> sgemm = nullptr;
  BatchedGemm<double> dgemm = nullptr;
};

}  // namespace devsel::detail::gpu
