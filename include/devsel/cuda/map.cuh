#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <devsel/cuda/launch.cuh>
#include <devsel/kernels/map.hpp>

namespace devsel::detail {
namespace gpu {

/// Adjacent elements that one instruction loads or stores.
template <class T, int Width>
struct alignas(sizeof(T) * Width) Packet {
  T values[Width];
};

template <int Width, std::size_t I, class T>
__device__ Packet<T, Width> load_packet(const MapInput<I, T>& input, std::int64_t index) {
  if (input.data != nullptr) return reinterpret_cast<const Packet<T, Width>*>(input.data)[index];

  Packet<T, Width> repeated;
  for (T& value : repeated.values) value = input.scalar;
  return repeated;
}

template <std::size_t I, class T>
__device__ T load(const MapInput<I, T>& input, std::int64_t offset) {
  return input.data != nullptr ? input.data[offset] : input.scalar;
}

template <class Kernel, class Inputs = typename Kernel::Signature::Inputs>
struct MapSteps;

template <class Kernel, std::size_t... I, class... In>
struct MapSteps<Kernel, MapInputs<std::index_sequence<I...>, In...>> {
  using Out = typename Kernel::Out;

  /// Makes the widest operand's packet 16 bytes.
  static constexpr int width = 16 / std::max({sizeof(Out), sizeof(In)...});

  /// How many whole packets there are, or 0 unless every operand is contiguous and aligned.
  static std::int64_t count_packets(const Kernel& map) {
    const auto fits = []<class T>(const T* data, std::int64_t stride) {
      const bool aligned = reinterpret_cast<std::uintptr_t>(data) % alignof(Packet<T, width>) == 0;
      return data == nullptr || (stride == 1 && aligned);
    };
    const std::int64_t* strides = map.walk.strides[0];
    const bool all_fit = map.walk.rank == 1 && fits(map.out, strides[0]) &&
                         (fits(input_at<I>(map.inputs).data, strides[I + 1]) && ...);
    return all_fit ? map.walk.count / width : 0;
  }

  __device__ static void one_packet(const Kernel& map, std::int64_t index) {
    reinterpret_cast<Packet<Out, width>*>(map.out)[index] =
        apply(map, load_packet<width>(input_at<I>(map.inputs), index)...);
  }

  __device__ static void one_element(const Kernel& map, std::int64_t index) {
    std::int64_t offsets[1 + sizeof...(In)];
    map.walk.locate(index, offsets);
    map.out[offsets[0]] = map.functor(load(input_at<I>(map.inputs), offsets[I + 1])...);
  }

 private:
  __device__ static Packet<Out, width> apply(const Kernel& map, const Packet<In, width>&... in) {
    Packet<Out, width> out;
#pragma unroll
    for (int i = 0; i < width; ++i) out.values[i] = map.functor(in.values[i]...);
    return out;
  }
};

template <class Kernel>
__global__ void __launch_bounds__(block_size) map_kernel(const Kernel map, std::int64_t packets) {
  using Steps = MapSteps<Kernel>;
  for (const std::int64_t i : grid_stride(packets)) Steps::one_packet(map, i);
  for (const std::int64_t i : grid_stride(map.walk.count, packets * Steps::width)) {
    Steps::one_element(map, i);
  }
}

}  // namespace gpu

template <class Functor, class T>
void run_on_cuda(const Map<Functor, T>& map, const CudaTarget& target) {
  using Kernel = Map<Functor, T>;
  const std::int64_t packets = gpu::MapSteps<Kernel>::count_packets(map);
  gpu::launch(gpu::map_kernel<Kernel>, packets > 0 ? packets : map.walk.count, target, map,
              packets);
}

}  // namespace devsel::detail
