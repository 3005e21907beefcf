#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <devsel/cpu/rows.hpp>
#include <devsel/cpu/vectorized.hpp>
#include <devsel/kernels/map.hpp>

// Each functor has one vectorised loop, over contiguous operands. Any other operand passes through
// a small buffer, which keeps the compile time of an op low.

namespace devsel::detail {
namespace cpu {

inline constexpr std::int64_t map_chunk = 512;

/// Presents one input of a Map as contiguous chunks.
template <class T>
class ChunkReader {
 public:
  ChunkReader(const T* data, const T& scalar, std::int64_t stride)
      : data_{data == nullptr ? &scalar : data}, stride_{stride} {}

  const T* read(std::int64_t run_offset, std::int64_t first, std::int64_t count) {
    const T* source = data_ + run_offset + (first * stride_);
    if (stride_ == 1 || count == 1) return source;

    const bool already_there = stride_ == 0 && source == buffered_from_ && count <= buffered_;
    if (!already_there) {
      gather(source, count);
      buffered_from_ = source;
      buffered_ = count;
    }
    return buffer_;
  }

 private:
  __attribute__((noinline)) void gather(const T* source, std::int64_t count) {
    if (stride_ != 0) {
      for (std::int64_t i = 0; i < count; ++i) buffer_[i] = source[i * stride_];
      return;
    }
    // Whole groups, whose fixed length lets any compiler use vector stores.
    const T value = *source;
    for (T* group = buffer_; group < buffer_ + count; group += 16) {
      for (int i = 0; i < 16; ++i) group[i] = value;
    }
  }

  const T* data_;
  std::int64_t stride_;
  const T* buffered_from_ = nullptr;
  std::int64_t buffered_ = 0;
  alignas(64) T buffer_[map_chunk];
};

template <class Functor, class Out, class... In>
void map_contiguous(const Functor& functor, std::int64_t count, Out* out, const In*... in) {
  vectorized([=] {
    DEVSEL_VECTOR_LOOP
    for (std::int64_t i = 0; i < count; ++i) out[i] = functor(in[i]...);
  });
}

template <class Kernel, std::size_t... I, class... In>
void map_range(const Kernel& map, std::int64_t begin, std::int64_t end,
               std::index_sequence<I...> /*indices*/, ChunkReader<In>&&... readers) {
  const std::int64_t* strides = map.walk.strides[0];
  const bool needs_buffers = strides[0] != 1 || ((strides[I + 1] != 1) || ...);
  typename Kernel::Out buffer[map_chunk];

  for_each_run(map.walk, begin, end, [&](const std::int64_t* offsets, std::int64_t length) {
    const std::int64_t chunk = needs_buffers ? map_chunk : length;
    for (std::int64_t first = 0; first < length; first += chunk) {
      const std::int64_t count = least(chunk, length - first);
      auto* out = map.out + offsets[0] + (first * strides[0]);

      map_contiguous(map.functor, count, strides[0] == 1 ? out : buffer,
                     readers.read(offsets[I + 1], first, count)...);
      if (strides[0] == 1) continue;
      for (std::int64_t i = 0; i < count; ++i) out[i * strides[0]] = buffer[i];
    }
  });
}

template <class Kernel, std::size_t... I, class... In>
void map_all(const Kernel& map, const MapInputs<std::index_sequence<I...>, In...>& inputs) {
  parallel_for(map.walk.count, elements_per_thread, [&](std::int64_t begin, std::int64_t end) {
    map_range(map, begin, end, std::index_sequence<I...>{},
              ChunkReader<In>{input_at<I>(inputs).data, input_at<I>(inputs).scalar,
                              map.walk.strides[0][I + 1]}...);
  });
}

}  // namespace cpu

template <class Functor, class T>
void run_on_cpu(const Map<Functor, T>& map) {
  cpu::map_all(map, map.inputs);
}

}  // namespace devsel::detail
