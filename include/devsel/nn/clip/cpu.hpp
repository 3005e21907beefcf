#pragma once

#include <cstdint>

#include <devsel/backend/cpu/loops/fold.hpp>
#include <devsel/backend/cpu/loops/tensor_list.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/nn/clip/kernel.hpp>

namespace devsel::detail {
namespace cpu {

template <class T>
DEVSEL_ALWAYS_INLINE double norm_of(const T* values, std::int64_t count) {
  const auto square = [=](std::int64_t i) { return Squares<T>::of(values[i]); };
  return fold(count, Squares<T>{}, square, [](Squares<T> a, Squares<T> b) { return a + b; }).root();
}

}  // namespace cpu

template <class T>
void run_on_cpu(const ChunkNorms<T>& kernel) {
  cpu::for_each_piece(kernel.tensors, [&](const auto& entry, std::int64_t begin, std::int64_t end) {
    cpu::vectorized([entry, begin, end, norms = kernel.norms + entry.first_chunk] {
      constexpr std::int64_t size = TensorList<const T*>::chunk_size;
      for (std::int64_t i = begin; i < end; i += size) {
        norms[i / size] = cpu::norm_of(entry.data + i, smaller(size, end - i));
      }
    });
  });
}

template <class T>
void run_on_cpu(const LimitNorm<T>& kernel) {
  const T scale = kernel.scale();
  if (scale == 1) return;

  cpu::for_each_piece(kernel.tensors, [&](const auto& entry, std::int64_t begin, std::int64_t end) {
    cpu::vectorized([begin, end, scale, values = entry.data] {
      DEVSEL_VECTOR_LOOP
      for (std::int64_t i = begin; i < end; ++i) values[i] *= scale;
    });
  });
}

}  // namespace devsel::detail
