#pragma once

#include <cudnn.h>

#include "library/stand_in.hpp"

/// What a cudnnHandle_t points to.
struct cudnnContext {
  int device = 0;
  cudaStream_t stream = nullptr;
};

namespace devsel::sim {

inline cudnnStatus_t cudnn_call(const char* name, Body body) {
  return library_call(Library::cudnn, name, CUDNN_STATUS_EXECUTION_FAILED, body);
}

inline void require_good(bool condition) { require_or(CUDNN_STATUS_BAD_PARAM, condition); }
inline void require_supported(bool condition) { require_or(CUDNN_STATUS_NOT_SUPPORTED, condition); }

inline Format format_of(cudnnDataType_t type) {
  switch (type) {
    case CUDNN_DATA_FLOAT: return Format::float32;
    case CUDNN_DATA_DOUBLE: return Format::float64;
    case CUDNN_DATA_HALF: return Format::float16;
    case CUDNN_DATA_BFLOAT16: return Format::bfloat16;
    default: throw LibraryError{CUDNN_STATUS_NOT_SUPPORTED};
  }
}

/// Counts the call, and queues `work(memory)` on the handle's stream.
template <class Work>
void enqueue_cudnn(const char* name, cudnnHandle_t handle, std::int64_t bytes, const Work& work) {
  const cudnnContext& context = Live<cudnnContext>::at(handle);
  ++machine().counters.cudnn_calls;
  machine().counters.cudnn_bytes += bytes;
  scheduler().enqueue(stream_for(context.device, context.stream), name,
                      [work](const Operation& operation) {
                        Accessor memory(operation, Engine::kernel);
                        work(memory);
                      });
}

}  // namespace devsel::sim
