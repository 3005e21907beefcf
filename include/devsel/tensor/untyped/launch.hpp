#pragma once

#include <type_traits>
#include <vector>

#include <devsel/backend/common/op_list.hpp>
#include <devsel/core/fault.hpp>
#include <devsel/runtime/cuda_entry.hpp>
#include <devsel/tensor/untyped/state.hpp>
#include <devsel/tensor/untyped/tracer.hpp>

namespace devsel {
namespace detail {

class PendingWork;

}  // namespace detail

template <Storable T>
class Tensor;

namespace detail {

/// It refers to `kernel`.
template <class Kernel>
ErasedKernel erased(const Kernel& kernel, std::type_identity_t<CudaLauncher<Kernel>> on_cuda) {
  const auto run = [](const ErasedKernel& self, const CudaTarget* target) {
    const Kernel& typed = *static_cast<const Kernel*>(self.arguments);
    if constexpr (!std::is_base_of_v<GpuOnly, Kernel>) {
      if (target == nullptr) return run_on_cpu(typed);
    }
    reinterpret_cast<CudaLauncher<Kernel>>(self.on_cuda)(typed, *target);
  };
  return {&kernel,
          sizeof kernel,
          kernel_type<Kernel>(),
          run,
          reinterpret_cast<void (*)()>(on_cuda),
          float_loop_of(kernel)};
}

/// One launch of one kernel, on the CPU or a GPU. Its pointers come from `read` and `write`, which
/// check the tensor's device and wait for other streams' work on the tensor:
///
///   Launch launch{"softmax", x.device()};
///   launch.run(Softmax<T>{launch.write(out), launch.read(x), rows, length, false});
///
/// Nothing runs if every tensor that it would write is empty.
class Launch {
 public:
  Launch(const char* op, Device device);

  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  template <class T>
  const T* read(const TensorState& tensor) {
    return static_cast<const T*>(prepare(tensor, Access::read));
  }

  template <class T>
  T* write(const TensorState& tensor) {
    if (result_ == nullptr || result_->layout.numel() == 0) result_ = &tensor;
    return static_cast<T*>(prepare(tensor, Access::write));
  }

  /// Both `read` and `write` return null for an undefined tensor.
  template <class T>
  const T* read(const Tensor<T>& tensor) {
    return tensor.defined() ? read<T>(*handle_of(tensor)) : nullptr;
  }

  template <class T>
  T* write(const Tensor<T>& tensor) {
    return tensor.defined() ? write<T>(*handle_of(tensor)) : nullptr;
  }

  /// For reading if T is const, and else for writing, from the element `offset` after the first.
  /// Never add to a pointer from a launch: it may be a stand-in, while a model is being frozen.
  template <class T>
  T* at(const Tensor<std::remove_const_t<T>>& tensor, std::int64_t offset) {
    if (!std::is_const_v<T> && (result_ == nullptr || result_->layout.numel() == 0))
      result_ = handle_of(tensor).get();
    return static_cast<T*>(prepare(*handle_of(tensor),
                                   std::is_const_v<T> ? Access::read : Access::write,
                                   static_cast<std::size_t>(offset) * sizeof(T)));
  }

  /// Deleted, since a temporary tensor would be freed before the kernel ran.
  template <class T>
  void read(const Tensor<T>&&) = delete;
  template <class T>
  void write(const Tensor<T>&&) = delete;

  /// Lets a kernel report bad data, such as an index out of range. On the CPU, `run` then throws;
  /// for a GPU, the error is thrown when the host next reads a result.
  FaultReporter faults();

  /// Runs the kernel on this launch's device. `on_cuda` is null for a CPU-only kernel.
  template <class Kernel>
  void run(const Kernel& kernel, std::type_identity_t<CudaLauncher<Kernel>> on_cuda) {
    run_erased(erased(kernel, on_cuda));
  }

  template <class Kernel>
  void run(const Kernel& kernel) {
    run(kernel, cuda_launcher<Kernel>());
  }

 private:
  struct Operand {
    PendingWork* pending;
    Access access;
  };

  struct QueuedWork;

  /// The part of `run` that does not depend on the kernel's type.
  void run_erased(const ErasedKernel& kernel);

  /// Checks that the kernel may access `tensor`, synchronises, and returns its data pointer.
  void* prepare(const TensorState& tensor, Access access, std::size_t offset = 0);

  /// Makes this launch's stream, or the host, wait for conflicting work on `storage`.
  void order(const Storage& storage, Access access);

  const char* op_;
  Device device_;
  Gpu* gpu_ = nullptr;
  Timeline* stream_ = nullptr;
  const TensorState* result_ = nullptr;
  std::vector<Operand> operands_;
  Fault host_fault_;
};

}  // namespace detail
}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/tensor/untyped/launch-inl.hpp>
#endif
