#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/cuda/scratch.cuh>
#include <devsel/cuda/team.cuh>
#include <devsel/kernels/reduce.hpp>

// With too few results to fill the GPU, each is cut into parts: one launch leaves the parts' states
// in scratch memory, and a second combines them. No atomics are used, so results repeat exactly.

namespace devsel::detail {
namespace gpu {

template <class State>
struct ReducePass {
  Teams teams;
  std::int64_t parts;         ///< Into which this pass cuts each result.
  State* states_out;          ///< [parts, results]; null to write the finished results.
  const State* states_in;     ///< Null to read the elements.
  std::int64_t states_count;  ///< For each result in `states_in`.
};

template <class Kernel, class State = typename Kernel::State>
__device__ State reduce_share(const Kernel& reduce, const ReducePass<State>& pass,
                              std::int64_t result, std::int64_t part) {
  using Steps = typename Kernel::Steps;
  State state = Steps::identity();

  if (pass.states_in != nullptr) {
    for (const std::int64_t i : pass.teams.share(pass.states_count)) {
      state = Steps::combine(state, pass.states_in[(i * reduce.outer * reduce.inner) + result]);
    }
    return state;
  }

  const std::int64_t outer = result / reduce.inner;
  const auto* in = reduce.in + (outer * reduce.length * reduce.inner) + (result % reduce.inner);
  const std::int64_t first = (part * pass.teams.size) + pass.teams.member();
  for (const std::int64_t i : StridedRange{first, reduce.length, pass.parts * pass.teams.size}) {
    state = Steps::combine(state, Steps::lift(in[i * reduce.inner], i));
  }
  return state;
}

template <class Kernel, class State = typename Kernel::State>
__global__ void __launch_bounds__(block_size)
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

/// Teams whose threads read `inner` adjacent columns together, up to a warp's worth.
inline Teams teams_for_columns(std::int64_t length, std::int64_t inner) {
  int columns = 1;
  while (columns < 32 && columns < inner) columns *= 2;
  return {Teams::for_rows(length, block_size / columns).size, inner == 1};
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
  const gpu::Teams teams = gpu::teams_for_columns(reduce.length, reduce.inner);
  const std::int64_t parts = std::min(enough_blocks / teams.rounds(results),
                                      reduce.length / (teams.size * least_per_thread));
  if (parts <= 1) return run({teams, 1, nullptr, nullptr, 0});

  const gpu::Scratch<State> states{parts * results, target};
  run({teams, parts, states.data(), nullptr, 0});
  run({gpu::teams_for_columns(parts, results), 1, nullptr, states.data(), parts});
}

}  // namespace devsel::detail
