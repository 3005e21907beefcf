#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <devsel/backend/cpu/loops/float_loop.hpp>
#include <devsel/core/fault.hpp>
#include <devsel/runtime/cuda_entry.hpp>
#include <devsel/runtime/memory/storage.hpp>
#include <devsel/runtime/streams/access.hpp>

namespace devsel::detail {

struct TensorState;

using KernelType = std::uint64_t;

/// A hash of the type's name. It needs no RTTI, and is the same in every shared library.
template <class Kernel>
consteval KernelType kernel_type() {
  KernelType hash = 0xCBF29CE484222325;
  for (const char letter : __PRETTY_FUNCTION__)
    hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001B3;
  return hash;
}

/// A kernel's struct and the way to run it, without its type.
struct ErasedKernel {
  const void* arguments;
  std::size_t size;
  KernelType type;
  void (*run)(const ErasedKernel& kernel, const CudaTarget* target);  ///< On the CPU for null.
  void (*on_cuda)();  ///< Its CudaLauncher, or null.
  cpu::FloatLoop loop;
};

/// Watches one thread's ops while a model is frozen. A launch is known by its address.
class Tracer {
 public:
  virtual void allocated(const std::shared_ptr<Storage>& storage) = 0;
  virtual void used_on_host(const std::shared_ptr<Storage>& storage) = 0;
  virtual void begin(const void* launch) = 0;

  /// These give stand-ins, which go into the kernel's struct unchanged. `offset` counts bytes.
  virtual void* add_operand(const void* launch, const TensorState& tensor, std::size_t offset,
                            Access access) = 0;
  virtual FaultReporter add_faults(const void* launch, const FaultReporter& real) = 0;

  /// Runs the kernel, and records it unless all that it reads is constant.
  virtual void run(const void* launch, const char* op, const ErasedKernel& kernel,
                   const CudaTarget* target) = 0;

 protected:
  ~Tracer() = default;
};

DEVSEL_SINGLETON inline constinit thread_local Tracer* tracer = nullptr;

}  // namespace devsel::detail
