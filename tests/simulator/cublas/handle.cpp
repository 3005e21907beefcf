// cuBLAS handles and their settings.

#include "cublas/handle.hpp"

#include <list>
#include <set>

#include "cudart/handles.hpp"
#include "machine/calls.hpp"

using namespace devsel::sim;

namespace {

constexpr std::size_t workspace_alignment = 256;

struct Contexts {
  std::list<cublasContext> all;  // Never freed, so that a stale handle is never valid again.
  std::set<cublasHandle_t> live;
};

Contexts& contexts() {
  static auto* const instance = new Contexts;
  return *instance;
}

cublasStatus_t status_of(std::string_view name, int device, cublasStatus_t if_runtime_fails,
                         Body body) {
  if (const int injected = begin_call(Library::cublas, name, device); injected != 0) {
    return static_cast<cublasStatus_t>(injected);
  }

  try {
    return with_runtime(body) == cudaSuccess ? CUBLAS_STATUS_SUCCESS : if_runtime_fails;
  } catch (const CublasError& error) {
    return error.status;
  }
}

}  // namespace

cublasStatus_t devsel::sim::cublas_call(std::string_view name, cublasHandle_t handle, Body body) {
  const MachineLock lock;
  const bool is_live = contexts().live.contains(handle);
  const int device = is_live ? handle->device : current_device();
  return status_of(name, device, CUBLAS_STATUS_EXECUTION_FAILED, [&] {
    if (!is_live) throw CublasError{CUBLAS_STATUS_NOT_INITIALIZED};
    body();
  });
}

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  const MachineLock lock;
  return status_of("cublasCreate", current_device(), CUBLAS_STATUS_NOT_INITIALIZED, [&] {
    require_valid(handle != nullptr);
    if (!machine().settings.cublas) throw CublasError{CUBLAS_STATUS_NOT_INITIALIZED};

    *handle = &contexts().all.emplace_back(cublasContext{.device = use_device()});
    contexts().live.insert(*handle);
  });
}

// The manual says that this synchronises the device.
cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  return cublas_call("cublasDestroy", handle, [&] {
    contexts().live.erase(handle);
    wait_for_device(handle->device);
  });
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  return cublas_call("cublasSetStream", handle, [&] {
    handle->stream = stream;

    // Even setting the same stream again goes back to the default workspace.
    handle->workspace = 0;
    handle->workspace_size = 0;
  });
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, std::size_t size) {
  return cublas_call("cublasSetWorkspace", handle, [&] {
    require_valid(address_of(workspace) % workspace_alignment == 0);
    handle->workspace = address_of(workspace);
    handle->workspace_size = workspace != nullptr ? size : 0;
  });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return cublas_call(__func__, handle, [&] {
    const unsigned flag = CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    require_valid((static_cast<unsigned>(mode) & ~flag) <= CUBLAS_TF32_TENSOR_OP_MATH);
    handle->math_mode = mode;
  });
}

const char* cublasGetStatusString(cublasStatus_t status) {
  switch (status) {
    case CUBLAS_STATUS_SUCCESS: return "success";
    case CUBLAS_STATUS_NOT_INITIALIZED: return "the library was not initialized";
    case CUBLAS_STATUS_ALLOC_FAILED: return "the resource allocation failed";
    case CUBLAS_STATUS_INVALID_VALUE:
      return "an unsupported value or parameter was passed to the function";
    case CUBLAS_STATUS_ARCH_MISMATCH:
      return "the function requires an architectural feature absent from the device";
    case CUBLAS_STATUS_MAPPING_ERROR: return "an access to GPU memory space failed";
    case CUBLAS_STATUS_EXECUTION_FAILED: return "the function failed to launch on the GPU";
    case CUBLAS_STATUS_INTERNAL_ERROR: return "an internal operation failed";
    case CUBLAS_STATUS_NOT_SUPPORTED: return "the requested functionality is not supported";
    default: return "unrecognized status";
  }
}
