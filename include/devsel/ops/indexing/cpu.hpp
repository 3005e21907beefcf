#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/backend/cpu/loops/copy.hpp>
#include <devsel/backend/cpu/loops/walk.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/indexing/kernel.hpp>

namespace devsel::detail {
namespace cpu {

/// Like for_each_run, but calls `visit(out_offset, in_offset, index, length)` for each run of
/// elements that share one index.
template <class Kernel, class Visit>
DEVSEL_ALWAYS_INLINE void for_each_indexed_run(const Kernel& kernel, std::int64_t begin,
                                               std::int64_t end, Visit visit) {
  const std::int64_t* steps = kernel.walk.strides[0];
  for_each_run(kernel.walk, begin, end, [&](const std::int64_t* offsets, std::int64_t length) {
    const std::int64_t* index = kernel.index + offsets[2];
    if (steps[2] == 0) {
      visit(offsets[0], offsets[1], *index, length);
      return;
    }
    for (std::int64_t i = 0; i < length; ++i) {
      visit(offsets[0] + (i * steps[0]), offsets[1] + (i * steps[1]), index[i * steps[2]], 1);
    }
  });
}

template <std::int64_t Size>
void gather_elements(const Gather& gather) {
  const auto copy = [&](std::int64_t to, std::int64_t from, std::int64_t index,
                        std::int64_t length) {
    // The result of a bad index is left unwritten, since the op throws and no one sees it.
    if (!gather.faults.in_range(index, gather.dim.size)) return;

    auto* out = static_cast<std::byte*>(gather.out) + (to * Size);
    const auto* in =
        static_cast<const std::byte*>(gather.in) + ((from + (index * gather.dim.stride)) * Size);
    if (length == 1) {
      std::memcpy(out, in, Size);
    } else {
      copy_run(Size, out, gather.walk.strides[0][0], in, gather.walk.strides[0][1], length);
    }
  };
  parallel_for(gather.walk.count, elements_per_thread, [&](std::int64_t begin, std::int64_t end) {
    for_each_indexed_run(gather, begin, end, copy);
  });
}

}  // namespace cpu

inline void run_on_cpu(const Gather& gather) {
  switch (gather.element_size) {
    case 1: return cpu::gather_elements<1>(gather);
    case 2: return cpu::gather_elements<2>(gather);
    case 4: return cpu::gather_elements<4>(gather);
    default: return cpu::gather_elements<8>(gather);
  }
}

/// Runs on one thread, so that the last of several values for one place is the one that stays.
inline void run_on_cpu(const Scatter& scatter) {
  const Gather& all = scatter.operands;
  const auto size = static_cast<std::int64_t>(all.element_size);
  cpu::for_each_indexed_run(
      all, 0, all.walk.count,
      [&](std::int64_t to, std::int64_t from, std::int64_t index, std::int64_t length) {
        if (!all.faults.in_range(index, all.dim.size)) return;
        auto* out = static_cast<std::byte*>(all.out) + ((to + (index * all.dim.stride)) * size);
        const auto* in = static_cast<const std::byte*>(all.in) + (from * size);
        if (length == 1 && size == 8) return (void)std::memcpy(out, in, 8);
        if (length == 1 && size == 4) return (void)std::memcpy(out, in, 4);
        cpu::copy_run(size, out, all.walk.strides[0][0], in, all.walk.strides[0][1], length);
      });
}

template <class T>
void run_on_cpu(const ScatterCombine<T>& scatter) {
  const ScatterAdd<T>& all = scatter.operands;
  cpu::for_each_indexed_run(
      all, 0, all.walk.count,
      [&](std::int64_t to, std::int64_t from, std::int64_t index, std::int64_t length) {
        if (!all.faults.in_range(index, all.dim.size)) return;
        for (std::int64_t i = 0; i < length; ++i) {
          T& total = all.out[to + (index * all.dim.stride) + (i * all.walk.strides[0][0])];
          total = scatter(total, all.in[from + (i * all.walk.strides[0][1])]);
        }
      });
}

/// Runs on one thread, so that the order of the additions is deterministic.
template <class T>
void run_on_cpu(const ScatterAdd<T>& scatter) {
  const std::int64_t out_step = scatter.walk.strides[0][0];
  const std::int64_t in_step = scatter.walk.strides[0][1];

  const auto add = [=](std::int64_t to, std::int64_t from, std::int64_t index,
                       std::int64_t length) {
    if (!scatter.faults.in_range(index, scatter.dim.size)) return;

    T* out = scatter.out + to + (index * scatter.dim.stride);
    const T* in = scatter.in + from;
    if (out_step == 1 && in_step == 1) {
      DEVSEL_VECTOR_LOOP
      for (std::int64_t i = 0; i < length; ++i) out[i] = Add{}(out[i], in[i]);
      return;
    }
    for (std::int64_t i = 0; i < length; ++i) {
      out[i * out_step] = Add{}(out[i * out_step], in[i * in_step]);
    }
  };

  // The loop is memory-bound on the baseline instruction set, so wider ones are not worth
  // compiling.
  cpu::run_with_baseline([&] { cpu::for_each_indexed_run(scatter, 0, scatter.walk.count, add); });
}

}  // namespace devsel::detail
