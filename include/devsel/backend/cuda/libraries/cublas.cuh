#pragma once

#include <cuda_runtime.h>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include <devsel/backend/cuda/current_device.cuh>
#include <devsel/backend/cuda/launch/scratch.cuh>
#include <devsel/backend/cuda/libraries/cublas_api.cuh>
#include <devsel/core/byte_size.hpp>
#include <devsel/core/dtype.hpp>
#include <devsel/core/integer_math.hpp>
#include <devsel/runtime/cuda_entry.hpp>
#include <devsel/runtime/gpu.hpp>
#include <devsel/runtime/precision.hpp>

namespace devsel::detail::gpu {

/// The sizes in cuBLAS's manual.
inline std::size_t recommended_workspace(int device) {
  return major_version(device) >= 9 ? 32 * mib : 4 * mib;
}

/// One operand of a cuBLAS product, in cuBLAS's column-major terms.
template <class T>
struct BlasOperand {
  const T* data;
  bool transposed;
  int pitch;
  long long batch_stride;
};

/// c[m, n] = a[m, k] x b[k, n] + beta * c, column-major, for `batch` contiguous results. T is
/// float, double, or uint16 for the bits of either half-precision type.
template <class T>
struct BlasProduct {
  int m, n, k;
  std::int64_t batch;
  BlasOperand<T> a;
  BlasOperand<T> b;
  bool beta;
  void* c;
  DType operands;
  DType result;
  bool may_use_tf32;
};

/// cuBLAS, with a handle for each stream that has used it.
class Cublas {
 public:
  DEVSEL_SINGLETON static Cublas& instance() {
    static auto* const cublas = new Cublas;
    return *cublas;
  }

  /// Whether products on the target's stream can use cuBLAS. The first call makes a handle, and
  /// throws OutOfMemory if there is no room for one.
  bool start(const CudaTarget& target) {
    return !avoids_libraries && api_.library.failure().empty() && context_for(target) != nullptr;
  }

  /// Which file cuBLAS came from, or why this GPU does without it.
  LibraryStatus status(Gpu& gpu) {
    if (!api_.library.failure().empty()) {
      return {.failure = "could not be loaded (" + api_.library.failure() + ")"};
    }

    // Running out of memory does not disable cuBLAS: the next matmul tries again.
    best_effort([&] { start({gpu, gpu.default_stream()}); });

    const std::lock_guard lock{mutex_};
    const auto failure = start_failures_.find(gpu.index());
    if (failure != start_failures_.end()) return {.failure = failure->second};
    return {.path = api_.library.path()};
  }

  /// Returns false if cuBLAS cannot start, or does not support these sizes.
  template <class T>
  bool multiply(const BlasProduct<T>& p, const CudaTarget& target) {
    Context* const context = context_for(target);
    if (context == nullptr) return false;

    const OnDevice on_device{target.gpu.index()};
    const std::lock_guard lock{context->mutex};
    if (is_half_precision(p.operands)) set_math_mode(*context, MathMode::float_sums);
    if (p.operands == DType::float32)
      set_math_mode(*context, p.may_use_tf32 ? MathMode::tf32 : MathMode::full_precision);
    set_stream(*context, stream_of(target).handle);
    const Scratch<std::byte> workspace = attach_workspace(*context, target);

    for (std::int64_t first = 0; first < p.batch; first += largest_batch) {
      const Status status = multiply_part(context->handle, p, first);
      if (status == Status::not_supported || status == Status::architecture_mismatch) return false;
      check(status, "cublasGemmStridedBatched");
    }
    target.note(Provider::cublas);
    return true;
  }

 private:
  using Status = CublasApi::Status;
  using MathMode = CublasApi::MathMode;

  /// cuBLAS documents no limit, but some of its kernels have failed above 65,535, the most that a
  /// grid's third dimension holds. A round number keeps each part as aligned as the first.
  static constexpr std::int64_t largest_batch = std::int64_t{63} * 1024;

  /// With less free memory than this, cuBLAS's unspecific errors are treated as out of memory.
  static constexpr std::size_t little_memory = 256 * mib;

  /// According to cuBLAS's manual, this is enough for any call, though not for full speed.
  static constexpr std::size_t least_workspace = 16 * kib;

  struct Context {
    CublasApi::Handle handle = nullptr;
    std::size_t workspace_bytes = 0;  ///< Zero until the handle is ready.
    cudaStream_t stream = nullptr;    ///< Another than its own while a graph is captured.
    MathMode math_mode = MathMode::full_precision;
    std::mutex mutex;
  };

  /// As many of the matrices from `first` as one call takes.
  template <class T>
  Status multiply_part(CublasApi::Handle handle, const BlasProduct<T>& p,
                       std::int64_t first) const {
    const auto& [m, n, k, batch, a, b, adds, c, operands, result, may_use_tf32] = p;
    const auto count = static_cast<int>(smaller(batch - first, largest_batch));
    const long long c_stride = static_cast<long long>(m) * n;
    const T* const left = a.data + (first * a.batch_stride);
    const T* const right = b.data + (first * b.batch_stride);
    void* const out = static_cast<std::byte*>(c) +
                      (static_cast<std::size_t>(first * c_stride) * element_size(result));

    using Scalar = std::conditional_t<FloatingPoint<T>, T, float>;
    const Scalar alpha = 1;
    const Scalar beta = adds ? 1 : 0;
    if constexpr (FloatingPoint<T>) {
      return api_.gemm<T>()(handle, a.transposed, b.transposed, m, n, k, &alpha, left, a.pitch,
                            a.batch_stride, right, b.pitch, b.batch_stride, &beta,
                            static_cast<T*>(out), m, c_stride, count);
    } else {
      const CublasApi::DataType type = CublasApi::data_type(operands);
      return api_.mixed_gemm(handle, a.transposed, b.transposed, m, n, k, &alpha, left, type,
                             a.pitch, a.batch_stride, right, type, b.pitch, b.batch_stride, &beta,
                             out, CublasApi::data_type(result), m, c_stride, count,
                             CublasApi::compute_in_float, CublasApi::default_algorithm);
    }
  }

  /// Null if no handle can be made on the target's GPU.
  Context* context_for(const CudaTarget& target) {
    const NativeStream stream = target.stream.native();
    const std::lock_guard lock{mutex_};
    if (start_failures_.contains(stream.device)) return nullptr;

    Context& context = contexts_[{stream.device, stream.handle}];
    if (context.workspace_bytes > 0) return &context;

    const OnDevice on_device{stream.device};
    if (context.handle == nullptr) context.handle = create_handle(target.gpu);
    if (context.handle == nullptr) return nullptr;

    set_stream(context, stream.handle);
    context.workspace_bytes = recommended_workspace(stream.device);
    return &context;
  }

  /// Throws OutOfMemory if memory is short. On other failures, saves the reason and returns null.
  CublasApi::Handle create_handle(Gpu& gpu) {
    CublasApi::Handle handle = nullptr;
    Status status = api_.create(&handle);

    // The status does not always show that memory was short, and a failure disables cuBLAS on this
    // GPU permanently, so empty the cache and retry.
    if (status != Status::success) {
      gpu.allocator().empty_cache();
      status = api_.create(&handle);
    }
    if (status == Status::success) return handle;

    throw_if_out_of_memory(status, "cublasCreate");
    start_failures_[gpu.index()] = "could not be started from " + api_.library.path() + " (" +
                                   failure_message(status, "cublasCreate") + ")";
    return nullptr;
  }

  /// The workspace is allocated for one call at a time, so that between calls it counts as cached
  /// memory and can be released.
  Scratch<std::byte> attach_workspace(const Context& context, const CudaTarget& target) const {
    const auto attach = [&](std::size_t bytes) {
      Scratch<std::byte> workspace{static_cast<std::int64_t>(bytes), target};
      check(api_.set_workspace(context.handle, workspace.data(), bytes), "cublasSetWorkspace");
      return workspace;
    };
    try {
      return attach(context.workspace_bytes);
    } catch (const OutOfMemory&) {
      return attach(least_workspace);
    }
  }

  void set_stream(Context& context, cudaStream_t wanted) const {
    if (context.stream == wanted) return;
    check(api_.set_stream(context.handle, wanted), "cublasSetStream");
    context.stream = wanted;
  }

  void set_math_mode(Context& context, MathMode wanted) const {
    if (context.math_mode == wanted) return;
    check(api_.set_math_mode(context.handle, wanted), "cublasSetMathMode");
    context.math_mode = wanted;
  }

  std::string failure_message(Status status, const char* call) const {
    return std::string{call} + " failed: " + api_.describe(status);
  }

  /// When there is no memory for a handle or for a kernel's code, cuBLAS may report only that it is
  /// not initialised, or that a launch failed.
  void throw_if_out_of_memory(Status status, const char* call) const {
    (void)cudaGetLastError();
    std::size_t free = 0;
    std::size_t total = 0;
    if (status == Status::allocation_failed ||
        (clear_error(cudaMemGetInfo(&free, &total)) == cudaSuccess && free < little_memory)) {
      throw OutOfMemory("out of memory for cuBLAS: " + failure_message(status, call));
    }
  }

  void check(Status status, const char* call) const {
    if (status == Status::success) return;
    throw_if_out_of_memory(status, call);
    throw DeviceError(failure_message(status, call));
  }

  CublasApi api_;

  std::mutex mutex_;
  std::map<std::pair<int, cudaStream_t>, Context> contexts_;
  std::map<int, std::string> start_failures_;  ///< By GPU.
};

}  // namespace devsel::detail::gpu
