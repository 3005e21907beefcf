#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <devsel/backend/common/reduce.hpp>
#include <devsel/backend/common/total.hpp>
#include <devsel/backend/cuda/launch/packet.cuh>
#include <devsel/backend/cuda/launch/scratch.cuh>
#include <devsel/backend/cuda/launch/team.cuh>

// When there are too few results to fill the GPU, each reduction is split into parts: one launch
// writes the partial states to scratch memory, and a second combines them. No atomics are used, so
// the results are deterministic.

namespace devsel::detail {
namespace gpu {

template <class State>
struct ReducePass {
  Teams teams;
  std::int64_t parts;         ///< How many parts this pass splits each reduction into.
  State* states_out;          ///< [parts, results]; null to write the finished results.
  const State* states_in;     ///< Partial states to combine; null to read the input elements.
  std::int64_t states_count;  ///< The number of states for each result in `states_in`.
  std::int64_t packets = 0;   ///< The number of whole packets at the start of each input row.
};

/// One thread's state, as it takes in elements.
template <class Steps, class T>
struct Accumulated {
  decltype(Steps::identity()) state = Steps::identity();

  __device__ void add(T x, std::int64_t index) {
    state = Steps::combine(state, Steps::lift(x, index));
  }
  __device__ auto result() const { return state; }
};

template <class Steps>
  requires(Steps::summed != Summed::nothing)
struct Accumulated<Steps, float> {
  Total<float> total;

  __device__ void add(float x, std::int64_t /*index*/) {
    Steps::summed == Summed::squares ? total.add_square(x) : total.add(x);
  }
  __device__ auto result() const { return decltype(Steps::identity()){total.value()}; }
};

template <class Reducer, class T, class State>
__device__ State reduce_share(const Reduce<Reducer, T>& reduce, const ReducePass<State>& pass,
                              std::int64_t result, std::int64_t part) {
  using Steps = typename Reduce<Reducer, T>::Steps;
  constexpr int width = full_width<T>;
  if (pass.states_in != nullptr) {
    State state = Steps::identity();
    DEVSEL_KEEP_ROLLED
    for (const std::int64_t i : pass.teams.share(pass.states_count)) {
      state = Steps::combine(state, pass.states_in[(i * reduce.outer * reduce.inner) + result]);
    }
    return state;
  }

  const std::int64_t outer = result / reduce.inner;
  const auto* in = reduce.in + (outer * reduce.length * reduce.inner) + (result % reduce.inner);
  const std::int64_t first = (part * pass.teams.size) + pass.teams.member();
  const std::int64_t step = pass.parts * pass.teams.size;

  Accumulated<Steps, T> own;
  if constexpr (FloatingPoint<T>) {
    DEVSEL_KEEP_ROLLED
    for (const std::int64_t i : StridedRange{first * width, pass.packets * width, step * width}) {
      const Packet<T> packet = Packet<T>::load(in + i);
#pragma unroll
      for (int j = 0; j < width; ++j) own.add(packet.values[j], i + j);
    }
  }
  for (const std::int64_t i : StridedRange{(pass.packets * width) + first, reduce.length, step}) {
    own.add(in[i * reduce.inner], i);
  }
  return own.result();
}

template <class Kernel, class State = typename Kernel::State>
__global__ void __launch_bounds__(block_size, resident_blocks_on_old_gpus)
    reduce_kernel(const Kernel reduce, const ReducePass<State> pass) {
  using Steps = typename Kernel::Steps;
  const std::int64_t results = reduce.outer * reduce.inner;
  const std::int64_t jobs = results * pass.parts;

  for (const std::int64_t round : block_stride(pass.teams.rounds(jobs))) {
    const std::int64_t job = pass.teams.result(round);
    State state = Steps::identity();
    if (job < jobs) state = reduce_share(reduce, pass, job % results, job / results);
    state = pass.teams.combine(state, [](State a, State b) { return Steps::combine(a, b); });

    if (job >= jobs || pass.teams.member() != 0) continue;
    if (pass.states_out != nullptr) {
      pass.states_out[job] = state;
    } else {
      reduce.out[job] = Steps::finish(state, reduce.length);
    }
  }
}

/// How many whole packets each row starts with. Only floats use packets: other types are rarely
/// reduced, and not worth the compile time.
template <class Reducer, class T>
std::int64_t packets_in_row(const Reduce<Reducer, T>& reduce) {
  const bool rows_are_aligned = reduce.inner == 1 && is_aligned(reduce.in) &&
                                (reduce.outer == 1 || reduce.length % full_width<T> == 0);
  return FloatingPoint<T> && rows_are_aligned ? reduce.length / full_width<T> : 0;
}

}  // namespace gpu

template <class Reducer, class T>
void run_on_cuda(const Reduce<Reducer, T>& reduce, const CudaTarget& target) {
  using Kernel = Reduce<Reducer, T>;
  using State = typename Kernel::State;
  const std::int64_t results = reduce.outer * reduce.inner;
  const auto run = [&](const gpu::ReducePass<State>& pass) {
    gpu::launch_blocks(gpu::reduce_kernel<Kernel>, pass.teams.rounds(results * pass.parts), target,
                       reduce, pass);
  };

  constexpr std::int64_t enough_blocks = 1024;
  constexpr std::int64_t least_per_thread = 16;
  const std::int64_t packets = gpu::packets_in_row(reduce);
  const auto teams = gpu::Teams::for_columns(packets > 0 ? packets : reduce.length, reduce.inner);
  const std::int64_t parts = std::min(enough_blocks / teams.rounds(results),
                                      reduce.length / (teams.size * least_per_thread));
  if (parts <= 1) return run({teams, 1, nullptr, nullptr, 0, packets});

  const gpu::Scratch<State> states{parts * results, target};
  run({teams, parts, states.data(), nullptr, 0, packets});
  run({gpu::Teams::for_columns(parts, results), 1, nullptr, states.data(), parts});
}

}  // namespace devsel::detail
