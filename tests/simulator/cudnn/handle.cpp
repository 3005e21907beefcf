#include "cudnn/handle.hpp"

using namespace devsel::sim;

std::size_t cudnnGetCudartVersion() { return CUDART_VERSION; }

const char* cudnnGetErrorString(cudnnStatus_t status) {
  return status == CUDNN_STATUS_NOT_INITIALIZED ? "CUDNN_STATUS_NOT_INITIALIZED"
                                                : "CUDNN_STATUS_UNKNOWN";
}

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  return cudnn_call(__func__, [&] {
    require_or(CUDNN_STATUS_NOT_INITIALIZED, machine().settings.cudnn);
    *handle = Live<cudnnContext>::create({.device = use_device()});
  });
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  return cudnn_call(__func__, [&] { Live<cudnnContext>::at(handle).stream = stream; });
}
