#pragma once

#include <cstddef>
#include <memory>

#include <devsel/core/config.hpp>
#include <devsel/runtime/providers.hpp>

struct CUstream_st;  // NOLINT(readability-identifier-naming)

namespace devsel::detail {

class Gpu;
class Timeline;

/// A CUDA graph fixes every address, so its kernels take their scratch memory from here. A first
/// run with no `memory` only measures `peak`.
struct GraphScratch {
  std::byte* memory = nullptr;
  std::size_t used = 0;
  std::size_t peak = 0;

  /// The handles of cuBLASLt and cuDNN, which no other thread may use until the capture has ended.
  std::shared_ptr<void> handles[3] = {};
};

/// Where a CUDA kernel is to run.
struct CudaTarget {
  Gpu& gpu;
  Timeline& stream;
  Providers* providers = nullptr;
  GraphScratch* scratch = nullptr;
  /// If not null, work is captured from this stream, and not run.
  CUstream_st* capturing = nullptr;

  void note(Provider provider) const {
    if (providers != nullptr) providers->add(provider);
  }
};

template <class Kernel>
using CudaLauncher = void (*)(const Kernel&, const CudaTarget&);

// A weak symbol needs no definition, so a program without the CUDA kernels still links, and finds
// them if nvcc compiled another of its files. With CMake the symbol must be strong, or the linker
// would not take the kernels from the static library.
#if defined(DEVSEL_WITH_CUDA) || !defined(__ELF__)
#define DEVSEL_MAY_BE_ABSENT
#else
#define DEVSEL_MAY_BE_ABSENT __attribute__((weak))
#endif

/// The entry point through which code built by the host compiler launches a kernel built by nvcc.
/// The cuda.cuh of each family of ops instantiates it for that family's kernels.
template <class Kernel>
DEVSEL_EXPORT DEVSEL_MAY_BE_ABSENT void launch_on_cuda(const Kernel& kernel,
                                                       const CudaTarget& target);

#undef DEVSEL_MAY_BE_ABSENT

/// Null if the program was linked without this kernel.
template <class Kernel>
CudaLauncher<Kernel> cuda_launcher() {
#ifdef __ELF__
  return &launch_on_cuda<Kernel>;
#else
  return nullptr;  // The backend is for Linux, and other linkers want a weak symbol to exist.
#endif
}

}  // namespace devsel::detail
