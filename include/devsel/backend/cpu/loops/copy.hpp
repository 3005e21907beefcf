#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <devsel/backend/common/copy.hpp>
#include <devsel/backend/cpu/loops/walk.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>

namespace devsel::detail {
namespace cpu {

template <class Word>
void copy_words(std::byte* out, std::int64_t out_step, const std::byte* in, std::int64_t in_step,
                std::int64_t count) {
  constexpr std::int64_t size = sizeof(Word);
  std::int64_t i = 0;

  if (out_step == 1 && in_step == 0) {
    // Groups of a fixed length, which any compiler stores as vectors.
    constexpr std::int64_t group = 16;
    Word words[group];
    for (Word& word : words) std::memcpy(&word, in, size);
    for (; i + group <= count; i += group) std::memcpy(out + (i * size), words, sizeof(words));
  }
  for (; i < count; ++i) std::memcpy(out + (i * out_step * size), in + (i * in_step * size), size);
}

/// Copies `count` elements of `size` bytes, each `out_step` and `in_step` elements after the last.
DEVSEL_NOINLINE inline void copy_run(std::int64_t size, std::byte* out, std::int64_t out_step,
                                     const std::byte* in, std::int64_t in_step,
                                     std::int64_t count) {
  if (out_step == 1 && in_step == 1) {
    std::memcpy(out, in, static_cast<std::size_t>(count * size));
    return;
  }
  switch (size) {
    case 1: return copy_words<std::uint8_t>(out, out_step, in, in_step, count);
    case 2: return copy_words<std::uint16_t>(out, out_step, in, in_step, count);
    case 4: return copy_words<std::uint32_t>(out, out_step, in, in_step, count);
    default: return copy_words<std::uint64_t>(out, out_step, in, in_step, count);
  }
}

inline void copy_walk(std::int64_t size, std::byte* out, const std::byte* in, const Walk<2>& walk) {
  parallel_for(walk.count, elements_per_thread, [&](std::int64_t begin, std::int64_t end) {
    for_each_run(walk, begin, end, [&](const std::int64_t* offsets, std::int64_t length) {
      copy_run(size, out + (offsets[0] * size), walk.strides[0][0], in + (offsets[1] * size),
               walk.strides[0][1], length);
    });
  });
}

}  // namespace cpu

inline void run_on_cpu(const StridedCopy& copy) {
  const auto size = static_cast<std::int64_t>(copy.element_size);
  const Walk<2>& walk = copy.walk;

  // A transposing copy touches a new cache line for each element. In narrow strips, those lines
  // are still cached when the next row wants them.
  constexpr std::int64_t strip_width = 32;
  const bool transposes = walk.rank > 1 && (walk.strides[0][0] > 1 || walk.strides[0][1] > 1);
  const std::int64_t width = transposes ? strip_width : walk.sizes[0];

  for (std::int64_t first = 0; first < walk.sizes[0]; first += width) {
    Walk<2> strip = walk;
    strip.sizes[0] = smaller(width, walk.sizes[0] - first);
    strip.count = walk.count / walk.sizes[0] * strip.sizes[0];
    cpu::copy_walk(size, static_cast<std::byte*>(copy.out) + (first * walk.strides[0][0] * size),
                   static_cast<const std::byte*>(copy.in) + (first * walk.strides[0][1] * size),
                   strip);
  }
}

}  // namespace devsel::detail
