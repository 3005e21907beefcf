#pragma once

#include <cstddef>

#include <devsel/core/dtype.hpp>
#include <devsel/kernels/catalog.hpp>
#include <devsel/runtime/gpu.hpp>
#include <devsel/runtime/timeline.hpp>

namespace devsel::detail {

/// Where a CUDA kernel is to run.
struct CudaTarget {
  Gpu& gpu;
  Timeline& stream;
};

template <class Kernel>
using CudaLauncher = void (*)(const Kernel&, const CudaTarget&);

/// The launcher of each CUDA kernel, by op and element type. Through it, code that the host
/// compiler built reaches code that nvcc built.
class KernelTable {
 public:
  template <class Kernel>
  void set(CudaLauncher<Kernel> launcher) {
    launchers_[row<Kernel>()][column<Kernel>()] = reinterpret_cast<Erased>(launcher);
  }

  template <class Kernel>
  CudaLauncher<Kernel> get() const {
    return reinterpret_cast<CudaLauncher<Kernel>>(launchers_[row<Kernel>()][column<Kernel>()]);
  }

 private:
  using Erased = void (*)();
  using Ops = OpFamilies::Ops;

  template <class Kernel>
  static constexpr std::size_t row() {
    constexpr std::size_t index = Ops::index_of<typename KernelParts<Kernel>::Op>();
    static_assert(index < Ops::size, "add this op to kernels/catalog.hpp");
    return index;
  }

  template <class Kernel>
  static constexpr std::size_t column() {
    return ElementTypes::index_of<typename KernelParts<Kernel>::Element>();
  }

  Erased launchers_[Ops::size][ElementTypes::size] = {};
};

}  // namespace devsel::detail
