#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include <devsel/backend/common/map.hpp>
#include <devsel/backend/cpu/loops/convert.hpp>
#include <devsel/backend/cpu/loops/copy.hpp>
#include <devsel/backend/cpu/loops/float_loop.hpp>
#include <devsel/backend/cpu/loops/walk.hpp>
#include <devsel/backend/cpu/simd/bypass.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>

// Each functor has one vectorised loop, over contiguous operands. Any other operand passes through
// a small buffer, in code that all functors share, which keeps the compile time of an op low.

namespace devsel::detail {
namespace cpu {

/// Presents one operand of a Map as contiguous chunks, of the type that the functor has for it.
class Chunks {
 public:
  static constexpr std::int64_t length = 512;

  /// `dtype` matters only if it is narrow, and `size` only if it is not.
  void open(const void* data, DType dtype, std::int64_t size, std::int64_t stride) {
    data_ = static_cast<std::byte*>(const_cast<void*>(data));
    dtype_ = dtype;
    size_ = is_narrow(dtype) ? static_cast<std::int64_t>(element_size(dtype)) : size;
    stride_ = stride;
  }

  bool needs_buffer() const { return stride_ != 1 || is_narrow(dtype_); }

  /// `count` elements from the one at `offset`.
  const void* read(std::int64_t offset, std::int64_t count) {
    const void* stored = gather(data_ + (offset * size_), count);
    if (!is_narrow(dtype_)) return stored;

    widen_run(dtype_, wide(), stored, count);
    return wide();
  }

  /// Where to write the elements that start at `offset`. Call `flush` after writing them.
  void* room(std::int64_t offset) { return is_narrow(dtype_) ? wide() : stored_room(offset); }

  void flush(std::int64_t offset, std::int64_t count) {
    if (is_narrow(dtype_)) narrow_run(dtype_, stored_room(offset), wide(), count);
    if (stride_ != 1) copy_run(size_, data_ + (offset * size_), stride_, buffer_, 1, count);
  }

 private:
  const void* gather(const std::byte* source, std::int64_t count) {
    if (stride_ == 1 || count == 1) return source;

    // A broadcast value that is already in the buffer need not be copied again.
    if (stride_ != 0 || source != buffered_from_ || count > buffered_) {
      copy_run(size_, buffer_, 1, source, stride_, count);
      buffered_from_ = source;
      buffered_ = count;
    }
    return buffer_;
  }

  void* stored_room(std::int64_t offset) {
    return stride_ == 1 ? data_ + (offset * size_) : buffer_;
  }

  /// The buffer's second half, which narrow elements do not reach.
  void* wide() { return buffer_ + (length * sizeof(float)); }

  std::byte* data_ = nullptr;
  DType dtype_ = {};
  std::int64_t size_ = 0;
  std::int64_t stride_ = 0;
  const std::byte* buffered_from_ = nullptr;
  std::int64_t buffered_ = 0;
  alignas(64) std::byte buffer_[length * sizeof(double)];
};

/// A functor's loop, with its types erased.
template <std::size_t Arity>
struct MapLoop {
  void (*run)(const void* functor, std::int64_t count, void* out, const void* const* in,
              bool bypasses);
  const void* functor;
  std::int64_t element_sizes[1 + Arity];
};

template <std::size_t Arity>
void map_range(const MapOperands<Arity>& operands, const MapLoop<Arity>& loop, std::int64_t begin,
               std::int64_t end) {
  const std::int64_t* strides = operands.walk.strides[0];
  Chunks out;
  out.open(operands.out, operands.out_dtype, loop.element_sizes[0], strides[0]);
  bool needs_buffers = out.needs_buffer();
  bool bypasses = !needs_buffers && bypasses_cache(operands.walk.count * loop.element_sizes[0]);

  Chunks in[Arity];
  for (std::size_t i = 0; i < Arity; ++i) {
    const MapInput& input = operands.inputs[i];
    in[i].open(input.data != nullptr ? input.data : &input.scalar_bytes, input.dtype,
               loop.element_sizes[i + 1], strides[i + 1]);
    needs_buffers = needs_buffers || in[i].needs_buffer();
    bypasses = bypasses && input.data != operands.out;  // In place, the output is cached already.
  }

  for_each_run(operands.walk, begin, end, [&](const std::int64_t* offsets, std::int64_t length) {
    const std::int64_t chunk = needs_buffers ? Chunks::length : length;
    for (std::int64_t first = 0; first < length; first += chunk) {
      const std::int64_t count = smaller(chunk, length - first);
      const auto offset = [&](std::size_t i) { return offsets[i] + (first * strides[i]); };

      const void* sources[Arity];
      for (std::size_t i = 0; i < Arity; ++i) sources[i] = in[i].read(offset(i + 1), count);
      loop.run(loop.functor, count, out.room(offset(0)), sources, bypasses);
      out.flush(offset(0), count);
    }
  });
  if (bypasses) finish_bypass();
}

template <std::size_t Arity>
DEVSEL_NOINLINE void map_all(const MapOperands<Arity>& operands, const MapLoop<Arity>& loop) {
  parallel_for(operands.walk.count, elements_per_thread, [&](std::int64_t begin, std::int64_t end) {
    map_range(operands, loop, begin, end);
  });
}

/// A loop that calls libm or divides integers cannot vectorise. A functor lists the types for which
/// that is so, as in `using NotVectorizedFor = ComputeFloats`, and is then compiled only once for
/// them.
template <class Functor, class... In>
concept NotVectorized = (Functor::NotVectorizedFor::template contains<In> && ...);

template <class Functor, class Out, class... In>
DEVSEL_ALWAYS_INLINE void map_contiguous(const Functor& functor, std::int64_t count,
                                         [[maybe_unused]] bool bypasses, Out* out,
                                         const In*... in) {
  if constexpr (NotVectorized<Functor, In...>) {
    run_with_baseline([=] {
      for (std::int64_t i = 0; i < count; ++i) out[i] = functor(in[i]...);
    });
  } else {
    vectorized([=] {
      const auto value = [=](std::int64_t i) DEVSEL_INLINE_LAMBDA { return functor(in[i]...); };
      write_run(out, count, bypasses, value, in...);
    });
  }
}

template <class Out, class Functor, class... In, std::size_t... I>
MapLoop<sizeof...(In)> map_loop(const Functor& functor, TypeList<In...> /*inputs*/,
                                std::index_sequence<I...> /*positions*/) {
  const auto run = [](const void* erased, std::int64_t count, void* out, const void* const* in,
                      bool bypasses) {
    map_contiguous(*static_cast<const Functor*>(erased), count, bypasses, static_cast<Out*>(out),
                   static_cast<const In*>(in[I])...);
  };
  return {run, &functor, {sizeof(Out), sizeof(In)...}};
}

template <class T, class Functor>
auto map_loop(const Functor& functor) {
  using Inputs = typename Map<Functor, T>::Inputs;
  return map_loop<typename Map<Functor, T>::Out>(functor, Inputs{},
                                                 std::make_index_sequence<Inputs::size>{});
}

}  // namespace cpu

template <class Functor>
cpu::FloatLoop float_loop_of(const Map<Functor, float>& map) {
  const auto loop = cpu::map_loop<float>(map.functor);
  for (const std::int64_t size : loop.element_sizes) {
    if (size != sizeof(float)) return {};
  }
  return {loop.run, Map<Functor, float>::Inputs::size};
}

template <class Functor, class T>
void run_on_cpu(const Map<Functor, T>& map) {
  cpu::map_all(map.operands, cpu::map_loop<T>(map.functor));
}

}  // namespace devsel::detail
