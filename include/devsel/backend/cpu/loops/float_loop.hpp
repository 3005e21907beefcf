#pragma once

#include <cstddef>
#include <cstdint>

namespace devsel::detail {
namespace cpu {

/// The loop of an elementwise kernel whose operands all have the size of a float, by which it can
/// be fused.
struct FloatLoop {
  void (*run)(const void* functor, std::int64_t count, void* out, const void* const* in,
              bool bypasses) = nullptr;
  std::size_t arity = 0;
};

}  // namespace cpu

template <class Kernel>
cpu::FloatLoop float_loop_of(const Kernel& /*kernel*/) {
  return {};
}

}  // namespace devsel::detail
