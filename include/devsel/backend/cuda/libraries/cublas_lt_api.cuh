#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <devsel/backend/cuda/libraries/cublas_api.cuh>
#include <devsel/runtime/providers.hpp>

namespace devsel::detail::gpu {

/// cuBLASLt's functions, which are loaded at run time as cuBLAS's are.
struct CublasLtApi {
  static constexpr Provider provider = Provider::cublas_lt;

  using Status = CublasApi::Status;
  using DataType = CublasApi::DataType;

  static constexpr int compute_in_tf32 = 77;
  static constexpr std::uint32_t reduce_in_compute_type = 2;

  enum class Attribute : int { transpose_a = 3, transpose_b = 4, epilogue = 7, bias = 8 };
  enum class Preference : int {
    workspace_bytes = 1,
    reductions = 3,
    alignment_a = 5,
    alignment_b = 6,
    alignment_c = 7,
    alignment_d = 8
  };

  /// An activation's may be combined with `bias`.
  struct Epilogue {
    static constexpr std::uint32_t none = 1;
    static constexpr std::uint32_t relu = 2;
    static constexpr std::uint32_t bias = 4;
    static constexpr std::uint32_t gelu = 32;
  };

  struct Algorithm {
    std::uint64_t opaque[8];
  };

  struct Suggestion {
    Algorithm algorithm;
    std::size_t workspace_bytes;
    Status status;
    float waves;
    int reserved[4];
  };

  static std::string file_name() { return library_file("cublasLt", CUDART_VERSION / 1000); }

  explicit CublasLtApi(const std::string& file = file_name()) : library{file} {
    library.bind(create, "cublasLtCreate");
    library.bind(describe, "cublasLtGetStatusString");
    library.bind(create_product, "cublasLtMatmulDescCreate");
    library.bind(destroy_product, "cublasLtMatmulDescDestroy");
    library.bind(set_product, "cublasLtMatmulDescSetAttribute");
    library.bind(create_layout, "cublasLtMatrixLayoutCreate");
    library.bind(destroy_layout, "cublasLtMatrixLayoutDestroy");
    library.bind(create_preference, "cublasLtMatmulPreferenceCreate");
    library.bind(destroy_preference, "cublasLtMatmulPreferenceDestroy");
    library.bind(set_preference, "cublasLtMatmulPreferenceSetAttribute");
    library.bind(suggest, "cublasLtMatmulAlgoGetHeuristic");
    library.bind(multiply, "cublasLtMatmul");
  }

  SharedLibrary library;

  Status (*create)(void** handle) = nullptr;
  const char* (*describe)(Status status) = nullptr;
  Status (*create_product)(void** product, int compute_type, DataType scalars) = nullptr;
  Status (*destroy_product)(void* product) = nullptr;
  Status (*set_product)(void* product, Attribute which, const void* value,
                        std::size_t bytes) = nullptr;
  Status (*create_layout)(void** layout, DataType type, std::uint64_t rows, std::uint64_t columns,
                          std::int64_t pitch) = nullptr;
  Status (*destroy_layout)(void* layout) = nullptr;
  Status (*create_preference)(void** preference) = nullptr;
  Status (*destroy_preference)(void* preference) = nullptr;
  Status (*set_preference)(void* preference, Preference which, const void* value,
                           std::size_t bytes) = nullptr;
  Status (*suggest)(void* handle, void* product, void* a, void* b, void* c, void* d,
                    void* preference, int wanted, Suggestion* suggestions, int* count) = nullptr;
  Status (*multiply)(void* handle, void* product, const void* alpha, const void* a, void* a_layout,
                     const void* b, void* b_layout, const void* beta, const void* c, void* c_layout,
                     void* d, void* d_layout, const Algorithm* algorithm, void* workspace,
                     std::size_t workspace_bytes, cudaStream_t stream) = nullptr;
};

}  // namespace devsel::detail::gpu
