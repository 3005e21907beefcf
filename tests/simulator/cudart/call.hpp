#pragma once

// What every runtime function does before and after its own work.

#include <cuda_runtime_api.h>

#include <string_view>

#include "machine/machine.hpp"

namespace devsel::sim {

/// Ends the API call in progress with an error.
struct ApiError {
  cudaError_t code;
};

inline void require(bool condition, cudaError_t otherwise = cudaErrorInvalidValue) {
  if (!condition) throw ApiError{otherwise};
}

/// The place for a call's result.
template <class T>
T& output(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

/// A reference to a lambda. Unlike a template parameter, it keeps each API function small.
class Body {
 public:
  template <class Lambda>
  Body(const Lambda& lambda)
      : lambda_(&lambda),
        invoke_([](const void* erased) { (*static_cast<const Lambda*>(erased))(); }) {}

  void operator()() const { invoke_(lambda_); }

 private:
  const void* lambda_;
  void (*invoke_)(const void*);
};

/// What a call is about, which decides the device that an injected fault must name.
class Subject {
 public:
  Subject() = default;
  Subject(int device) : device_(device) {}
  Subject(cudaStream_t stream) : stream_(stream) {}
  Subject(cudaEvent_t event) : event_(event) {}

  int device() const;

 private:
  std::optional<int> device_;
  cudaStream_t stream_ = nullptr;
  cudaEvent_t event_ = nullptr;
};

/// Takes the lock, counts the call, applies injected faults, initialises the runtime, runs `body`,
/// and keeps any error for cudaGetLastError.
cudaError_t api_call(std::string_view name, Subject subject, Body body);

inline cudaError_t api_call(std::string_view name, Body body) { return api_call(name, {}, body); }

/// For the few calls that work with no driver.
cudaError_t driverless_call(std::string_view name, Body body);

/// Initialises the runtime and runs `body`, for a caller that holds the lock and is not a runtime
/// function: the thread's last error is left alone.
cudaError_t with_runtime(Body body);

/// What a CUcontext points to.
struct Context {
  int device;
  bool is_primary;
};

/// This thread's: null until a call needs one.
const Context*& current_context();

const Context* primary_context(int ordinal);

/// That of this thread's context, or else 0.
inline int current_device() { return current_context() != nullptr ? current_context()->device : 0; }

void require_device(int ordinal);

/// Fails with the device's sticky error, if it has one.
void require_healthy(int ordinal);

/// Gives a healthy device a context, if it has none. A thread with no context gets that of device
/// 0.
int use_device(int ordinal = current_device());

}  // namespace devsel::sim
