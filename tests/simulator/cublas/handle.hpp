#pragma once

#include <cublas_v2.h>

#include <cstddef>
#include <string_view>

#include "cudart/call.hpp"
#include "memory/address_space.hpp"

/// What a cublasHandle_t points to.
struct cublasContext {
  int device = 0;
  cudaStream_t stream = nullptr;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  devsel::sim::Address workspace = 0;
  std::size_t workspace_size = 0;
};

namespace devsel::sim {

/// Ends the cuBLAS call in progress with a status.
struct CublasError {
  cublasStatus_t status;
};

inline void require_valid(bool condition) {
  if (!condition) throw CublasError{CUBLAS_STATUS_INVALID_VALUE};
}

/// Takes the lock, counts the call, applies injected faults, checks the handle and runs `body`.
cublasStatus_t cublas_call(std::string_view name, cublasHandle_t handle, Body body);

}  // namespace devsel::sim
