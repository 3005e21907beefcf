#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <devsel/cpu/rows.hpp>
#include <devsel/kernels/copy.hpp>

namespace devsel::detail {
namespace cpu {

/// Copies `count` elements of `Size` bytes, each `out_step` and `in_step` elements after the last.
template <std::int64_t Size>
void copy_run(std::byte* out, std::int64_t out_step, const std::byte* in, std::int64_t in_step,
              std::int64_t count) {
  if (out_step == 1 && in_step == 1) {
    std::memcpy(out, in, static_cast<std::size_t>(count * Size));
    return;
  }
  for (std::int64_t i = 0; i < count; ++i) {
    std::memcpy(out + (i * out_step * Size), in + (i * in_step * Size), Size);
  }
}

template <std::int64_t Size>
void copy_walk(std::byte* out, const std::byte* in, const Walk<2>& walk) {
  parallel_for(walk.count, elements_per_thread, [&](std::int64_t begin, std::int64_t end) {
    for_each_run(walk, begin, end, [&](const std::int64_t* offsets, std::int64_t length) {
      copy_run<Size>(out + (offsets[0] * Size), walk.strides[0][0], in + (offsets[1] * Size),
                     walk.strides[0][1], length);
    });
  });
}

template <std::int64_t Size>
void copy_elements(const StridedCopy& copy) {
  auto* out = static_cast<std::byte*>(copy.out);
  const auto* in = static_cast<const std::byte*>(copy.in);
  const Walk<2>& walk = copy.walk;

  // A transposing copy touches a new cache line for each element. In narrow strips, those lines
  // are still cached when the next row wants them.
  constexpr std::int64_t strip_width = 32;
  const bool transposes = walk.rank > 1 && (walk.strides[0][0] > 1 || walk.strides[0][1] > 1);
  const std::int64_t width = transposes ? strip_width : walk.sizes[0];

  for (std::int64_t first = 0; first < walk.sizes[0]; first += width) {
    Walk<2> strip = walk;
    strip.sizes[0] = least(width, walk.sizes[0] - first);
    strip.count = walk.count / walk.sizes[0] * strip.sizes[0];
    copy_walk<Size>(out + (first * walk.strides[0][0] * Size),
                    in + (first * walk.strides[0][1] * Size), strip);
  }
}

}  // namespace cpu

inline void run_on_cpu(const StridedCopy& copy) {
  switch (copy.element_size) {
    case 1: return cpu::copy_elements<1>(copy);
    case 4: return cpu::copy_elements<4>(copy);
    default: return cpu::copy_elements<8>(copy);
  }
}

}  // namespace devsel::detail
