#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <devsel/backend/common/map.hpp>
#include <devsel/backend/cuda/launch/launch.cuh>
#include <devsel/backend/cuda/launch/packet.cuh>
#include <devsel/backend/cuda/launch/widen.cuh>

namespace devsel::detail {
namespace gpu {

template <class T>
__device__ T load(const MapInput& input, std::int64_t offset) {
  if (input.data == nullptr) return input.scalar<T>();
  return load_widened<T, 1>(input.data, input.dtype, offset).values[0];
}

/// `stride` is 1, or 0 for a scalar or an input that is broadcast along the packet.
template <class T, int Width>
__device__ Packet<T, Width> load_packet(const MapInput& input, std::int64_t offset,
                                        std::int64_t stride) {
  if (stride != 0) return load_widened<T, Width>(input.data, input.dtype, offset);

  const T value = load<T>(input, offset);
  Packet<T, Width> repeated;
  for (T& copy : repeated.values) copy = value;
  return repeated;
}

template <class Kernel, class Inputs = typename Kernel::Inputs,
          class Positions = std::make_index_sequence<Inputs::size>>
struct MapSteps;

template <class Kernel, class... In, std::size_t... I>
struct MapSteps<Kernel, TypeList<In...>, std::index_sequence<I...>> {
  using Out = typename Kernel::Out;

  /// The elements in a packet, chosen so that a packet of the widest type is 16 bytes.
  static constexpr int width = packet_bytes / std::max({sizeof(Out), sizeof(In)...});

  /// The number of whole packets, or 0 if some operand's layout or alignment rules out packets.
  static std::int64_t count_packets(const MapOperands<sizeof...(In)>& operands) {
    const auto& walk = operands.walk;
    const auto input_fits = [&](std::size_t i, std::size_t element_size) {
      return walk.strides[0][i + 1] == 0 ||
             runs_are_aligned(walk, i + 1, operands.inputs[i].data, element_size, width);
    };
    const bool all_fit =
        (walk.rank == 1 || walk.sizes[0] % width == 0) &&
        runs_are_aligned(walk, 0, operands.out, stored_size<Out>(operands.out_dtype), width) &&
        (input_fits(I, stored_size<In>(operands.inputs[I].dtype)) && ...);
    return all_fit ? walk.count / width : 0;
  }

  /// A thread's job is one of the packets, or else one of the elements that follow them.
  __host__ __device__ static std::int64_t count_jobs(const Kernel& map, std::int64_t packets) {
    return map.operands.walk.count - (packets * (width - 1));
  }

  __device__ static void run_job(const Kernel& map, std::int64_t job, std::int64_t packets) {
    const auto& operands = map.operands;
    const bool is_packet = job < packets;
    std::int64_t offsets[1 + sizeof...(In)];
    operands.walk.locate(is_packet ? job * width : job + (packets * (width - 1)), offsets);

    if (is_packet) {
      store_narrowed(operands.out, operands.out_dtype, offsets[0],
                     apply(map, load_packet<In, width>(operands.inputs[I], offsets[I + 1],
                                                       operands.walk.strides[0][I + 1])...));
    } else {
      store_narrowed(operands.out, operands.out_dtype, offsets[0],
                     Packet<Out, 1>{map.functor(load<In>(operands.inputs[I], offsets[I + 1])...)});
    }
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
  DEVSEL_KEEP_ROLLED
  for (const std::int64_t job : grid_stride(Steps::count_jobs(map, packets))) {
    Steps::run_job(map, job, packets);
  }
}

}  // namespace gpu

template <class Functor, class T>
void run_on_cuda(const Map<Functor, T>& map, const CudaTarget& target) {
  using Kernel = Map<Functor, T>;
  using Steps = gpu::MapSteps<Kernel>;
  const std::int64_t packets = Steps::count_packets(map.operands);
  gpu::launch(gpu::map_kernel<Kernel>, Steps::count_jobs(map, packets), target, map, packets);
}

}  // namespace devsel::detail
