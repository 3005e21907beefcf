#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <devsel/backend/common/arithmetic.hpp>

namespace devsel::detail::gpu {

/// *total = combine(*total, term), tried again until no other thread has come between.
template <class T, class Operation>
__device__ void atomic_update(T* total, T term, const Operation& combine) {
  using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  auto* word = reinterpret_cast<Word*>(total);
  Word seen = atomicCAS(word, Word{0}, Word{0});
  for (Word assumed = ~seen; assumed != seen;) {
    assumed = seen;
    const T next = combine(__builtin_bit_cast(T, assumed), term);
    seen = atomicCAS(word, assumed, __builtin_bit_cast(Word, next));
  }
}

template <class T>
__device__ void atomic_add(T* total, T term) {
  if constexpr (std::same_as<T, std::int64_t>) {
    using Word = unsigned long long;
    atomicAdd(reinterpret_cast<Word*>(total), static_cast<Word>(term));
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
  } else if constexpr (std::same_as<T, double>) {
    // CUDA 12 still builds for GPUs that cannot add doubles atomically.
    atomic_update(total, term, Add{});
#endif
  } else {
    atomicAdd(total, term);
  }
}

}  // namespace devsel::detail::gpu
