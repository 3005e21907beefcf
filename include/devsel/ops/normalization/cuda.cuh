#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/backend/cuda/launch/entry.cuh>
#include <devsel/backend/cuda/launch/scratch.cuh>
#include <devsel/backend/cuda/launch/team.cuh>
#include <devsel/ops/normalization/kernel.hpp>
#include <devsel/ops/normalization/kernel/groups.hpp>

// A team of threads sums a group and then writes its output, in one launch. If there are too few
// groups to fill the GPU, each is split into parts, and an earlier launch writes the partial sums
// to scratch memory.

namespace devsel::detail {
namespace gpu {

struct GroupPass {
  Teams teams;
  std::int64_t parts;
  SumPair* sums_out;       ///< [parts, groups]. If it is not null, the pass does nothing else.
  const SumPair* sums_in;  ///< Partial sums from the earlier launch, or null to sum the elements.
};

template <class Kernel>
__global__ void __launch_bounds__(block_size)
    group_kernel(const Kernel kernel, const GroupPass pass) {
  const GroupLayout groups = kernel.groups;
  const Teams teams = pass.teams;
  const std::int64_t jobs = groups.count * pass.parts;

  for (const std::int64_t round : block_stride(teams.rounds(jobs))) {
    const std::int64_t job = teams.result(round);
    const std::int64_t group = job % groups.count;
    const std::int64_t first = (job / groups.count * teams.size) + teams.member();
    const StridedRange share{first, groups.length(), pass.parts * teams.size};

    SumPair sums{};
    if (job < jobs && pass.sums_in != nullptr) {
      for (const std::int64_t part : teams.share(pass.parts)) {
        sums = sums + pass.sums_in[(part * groups.count) + group];
      }
    } else if (job < jobs && kernel.needs_sums()) {
      for (const std::int64_t i : share) sums = sums + kernel.term(groups.member(group, i));
    }
    if (kernel.needs_sums()) sums = teams.sum(sums);
    if (job >= jobs) continue;

    if (pass.sums_out != nullptr) {
      if (teams.member() == 0) pass.sums_out[job] = sums;
      continue;
    }

    const auto summary = kernel.summarize(group, sums);
    if (first == 0) kernel.store(group, summary);
    if constexpr (WritesElements<Kernel>) {
      for (const std::int64_t i : share) {
        const GroupPlace place = groups.member(group, i);
        kernel.out[place.index] = kernel.element(place, summary);
      }
    }
  }
}

template <class Kernel>
void run_groups(const Kernel& kernel, const CudaTarget& target) {
  const GroupLayout groups = kernel.groups;
  const Teams teams = groups.is_columns() ? Teams::for_columns(groups.outer, groups.count)
                                          : Teams::for_rows(groups.length());

  constexpr std::int64_t enough_blocks = 1024;
  constexpr std::int64_t least_per_thread = 16;
  const std::int64_t useful_parts = std::min(enough_blocks / teams.rounds(groups.count),
                                             groups.length() / (teams.size * least_per_thread));
  const std::int64_t parts = std::max(useful_parts, std::int64_t{1});

  const auto run = [&](SumPair* sums_out, const SumPair* sums_in) {
    launch_blocks(group_kernel<Kernel>, teams.rounds(groups.count * parts), target, kernel,
                  GroupPass{teams, parts, sums_out, sums_in});
  };
  if (parts == 1 || !kernel.needs_sums()) return run(nullptr, nullptr);

  const Scratch<SumPair> sums{parts * groups.count, target};
  run(sums.data(), nullptr);
  run(nullptr, sums.data());
}

}  // namespace gpu

template <class Weights, class T>
void run_on_cuda(const Normalize<Weights, T>& kernel, const CudaTarget& target) {
  gpu::run_groups(kernel, target);
}

template <class Weights, class T>
void run_on_cuda(const NormalizeBackward<Weights, T>& kernel, const CudaTarget& target) {
  if (kernel.out != nullptr) gpu::run_groups(kernel, target);
  if (kernel.weight_gradient == nullptr) return;
  gpu::run_groups(NormalizeParameterSums<Weights, T>{Weights::by_weight(kernel.groups), kernel},
                  target);
}

template void compile_cuda_kernels<NormalizationKernels>();

}  // namespace devsel::detail
