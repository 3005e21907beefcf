#pragma once

#include <devsel/backend/common/op_list.hpp>
#include <devsel/core/dtype.hpp>
#include <devsel/runtime/cuda_entry.hpp>

namespace devsel::detail {

template <class Kernel>
void launch_on_cuda(const Kernel& kernel, const CudaTarget& target) {
  run_on_cuda(kernel, target);
}

template <class Op, class T>
void compile_for_type() {
  if constexpr (OpTakes<Op, T>) {
    // Nothing in this object file calls it, so the compiler would drop it.
    __attribute__((used)) static const auto kept = &launch_on_cuda<typename Op::template Kernel<T>>;
  }
}

template <class Op, class... Ts>
void compile_for_types(TypeList<Ts...> /*types*/) {
  static_assert((OpTakes<Op, Ts> || ...), "this op's constraints rule out every type");
  (compile_for_type<Op, Ts>(), ...);
}

template <class... Ops>
void compile_ops(TypeList<Ops...> /*ops*/) {
  (compile_for_types<Ops>(ComputeTypes{}), ...);
}

/// Instantiating this compiles each op in the list, for every element type that it takes.
template <class Ops>
void compile_cuda_kernels() {
  compile_ops(Ops{});
}

}  // namespace devsel::detail
