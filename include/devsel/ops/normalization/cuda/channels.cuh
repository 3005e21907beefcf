#pragma once

// Batch, group and instance normalisation. If there are too few groups to fill the GPU, each is
// split into parts, and an earlier launch writes the partial sums to scratch memory.

#include <algorithm>
#include <cstdint>

#include <devsel/backend/cuda/launch/scratch.cuh>
#include <devsel/ops/normalization/cuda/sums.cuh>

namespace devsel::detail::gpu {

/// Gives each part of each group to a team.
template <class T>
struct GroupTeams {
  static constexpr int width = full_width<T>;

  struct Places : ChunkPlaces<T> {
    std::int64_t channels[chunk_packets];
  };

  GroupLayout groups;
  Teams teams;
  std::int64_t parts;
  std::int64_t chunks;  ///< For each thread, in one part.
  bool is_wide;

  template <class... Pointers>
  static GroupTeams over(GroupLayout groups, Pointers... operands) {
    const std::int64_t packets = groups.outer * divide_up(groups.inner, width);
    const Teams teams = groups.is_columns() ? Teams::for_columns(groups.outer, groups.count)
                                            : teams_to_hold(packets);

    constexpr std::int64_t enough_blocks = 1024;
    constexpr std::int64_t least_chunks = 4;
    const std::int64_t chunks = divide_up(packets, std::int64_t{teams.size} * chunk_packets);
    const std::int64_t parts =
        larger(smaller(enough_blocks / teams.rounds(groups.count), chunks / least_chunks), 1);
    return {groups, teams, parts, divide_up(chunks, parts),
            groups.inner % width == 0 && (is_aligned(operands) && ...)};
  }

  __host__ __device__ std::int64_t jobs() const { return groups.count * parts; }
  __host__ __device__ std::int64_t rounds() const { return teams.rounds(jobs()); }

  __device__ __forceinline__ Places places(std::int64_t job, std::int64_t chunk) const {
    const std::int64_t in_run = divide_up(groups.inner, width);
    const std::int64_t first = ((job / groups.count * chunks) + chunk) * chunk_packets;
    Places found;
    found.is_wide = is_wide;
#pragma unroll
    for (int k = 0; k < chunk_packets; ++k) {
      const std::int64_t packet = ((first + k) * teams.size) + teams.member();
      const std::int64_t run = packet / in_run;
      const GroupPlace place =
          groups.at(run, job % groups.count) + ((packet - (run * in_run)) * width);
      found.offsets[k] = place.index;
      found.channels[k] = place.channel;
      found.counts[k] =
          run < groups.outer ? static_cast<int>(smaller(groups.inner - place.inner, width)) : 0;
    }
    return found;
  }
};

/// Reads a channel's parameter only when the channel changes.
template <class T>
struct ChannelParameter {
  const T* values;
  std::int64_t channel = -1;
  T value = 0;

  __device__ T of(std::int64_t next) {
    if (next != channel) value = values[channel = next];
    return value;
  }
};

/// Partial sums, as [parts, groups].
struct PartialSums {
  SumPair* sums = nullptr;
  std::int64_t parts = 0;
};

/// It only fills `partial`, or else it takes its sums from there, if there are any.
template <class T>
__global__ void __launch_bounds__(block_size, 1)
    normalize_channels_kernel(const Normalize<WeightPerChannel, T> norm, const GroupTeams<T> plan,
                              const PartialSums partial, bool only_sums) {
  const bool measures = norm.needs_sums() && (only_sums || partial.sums == nullptr);
  for (const std::int64_t round : block_stride(plan.rounds())) {
    const std::int64_t job = plan.teams.result(round);
    const std::int64_t group = job % plan.groups.count;
    const bool has_job = job < plan.jobs();

    Chunk<T> x{};
    SumPair sums{};
    if (has_job && measures) {
      const double origin = norm.origin(group);
      DEVSEL_KEEP_ROLLED
      for (std::int64_t chunk = 0; chunk < plan.chunks; ++chunk) {
        const auto places = plan.places(job, chunk);
        x = places.load(norm.in);
        sums = sums + sums_about<T>(origin, x, places, true);
      }
    } else if (has_job) {
      for (const std::int64_t part : plan.teams.share(partial.parts))
        sums = sums + partial.sums[(part * plan.groups.count) + group];
    }
    if (norm.needs_sums()) sums = plan.teams.sum(sums);
    if (!has_job) continue;
    if (only_sums) {
      if (plan.teams.member() == 0) partial.sums[job] = sums;
      continue;
    }

    const auto summary = norm.summarize(group, sums);
    if (job == group && plan.teams.member() == 0) norm.store(group, summary);
    const auto standardize = Standardizer<T>::of(summary.mean, summary.scale);

    ChannelParameter<T> weight{norm.weight};
    ChannelParameter<T> bias{norm.bias};
    DEVSEL_KEEP_ROLLED
    for (std::int64_t chunk = plan.chunks - 1; chunk >= 0; --chunk) {
      const auto places = plan.places(job, chunk);
      if (!measures || chunk < plan.chunks - 1) x = places.load(norm.in);
      places.for_each([&](int i) {
        const std::int64_t channel = places.channels[i / plan.width];
        x[i] = (standardize(x[i]) * weight.of(channel)) + bias.of(channel);
      });
      places.store(norm.out, x);
    }
  }
}

/// What each part of each channel adds to the gradients of its bias and its weight.
template <class T>
__global__ void __launch_bounds__(block_size, 1)
    sum_channel_gradients_kernel(const NormalizeBackward<WeightPerChannel, T> norm,
                                 const GroupTeams<T> plan, SumPair* out) {
  const std::int64_t channels_in_group = plan.groups.count / norm.groups.count;
  for (const std::int64_t round : block_stride(plan.rounds())) {
    const std::int64_t job = plan.teams.result(round);
    SumPair sums{};
    if (job < plan.jobs()) {
      const Standardizer<T> standardize = norm.used[job % plan.groups.count / channels_in_group];
      DEVSEL_KEEP_ROLLED
      for (std::int64_t chunk = 0; chunk < plan.chunks; ++chunk) {
        const auto places = plan.places(job, chunk);
        const Chunk<T> x = places.load(norm.in);
        const Chunk<T> grad = places.load(norm.grad);
        Sums<T> own{};
        places.for_each([&](int i) { own = own + Sums<T>{grad[i], grad[i] * standardize(x[i])}; });
        sums = sums + own;
      }
    }
    sums = plan.teams.sum(sums);
    if (job < plan.jobs() && plan.teams.member() == 0) out[job] = sums;
  }
}

/// All three gradients, from those sums.
template <class T>
__global__ void __launch_bounds__(block_size, 1)
    normalize_channels_gradient_kernel(const NormalizeBackward<WeightPerChannel, T> norm,
                                       const GroupTeams<T> plan, const PartialSums partial) {
  const std::int64_t in_group = plan.groups.has_adjacent_runs ? plan.groups.outer : 1;
  const std::int64_t channels = plan.groups.count * in_group;
  for (const std::int64_t round : block_stride(plan.rounds())) {
    const std::int64_t job = plan.teams.result(round);
    const std::int64_t group = job % plan.groups.count;
    const bool has_job = job < plan.jobs();

    SumPair sums{};
    for (const std::int64_t i : plan.teams.share(has_job ? in_group * partial.parts : 0)) {
      const std::int64_t channel = (group * in_group) + (i % in_group);
      sums = sums + (partial.sums[(i / in_group * channels) + channel] * norm.weight[channel]);
    }
    sums = plan.teams.sum(sums);
    if (!has_job) continue;

    for (const std::int64_t i : plan.teams.share(job == group ? in_group : 0)) {
      SumPair total{};
      for (std::int64_t part = 0; part < partial.parts; ++part)
        total = total + partial.sums[(part * channels) + (group * in_group) + i];
      norm.store_parameters((group * in_group) + i, total);
    }
    if (norm.out == nullptr) continue;

    const auto summary = norm.summarize(group, sums);
    const Standardizer<T> standardize = norm.used[group];
    ChannelParameter<T> weight{norm.weight};
    DEVSEL_KEEP_ROLLED
    for (std::int64_t chunk = plan.chunks - 1; chunk >= 0; --chunk) {
      const auto places = plan.places(job, chunk);
      const Chunk<T> x = norm.moments_were_measured ? places.load(norm.in) : Chunk<T>{};
      Chunk<T> grad = places.load(norm.grad);
      places.for_each([&](int i) {
        grad[i] = summary.gradient(grad[i] * weight.of(places.channels[i / plan.width]),
                                   standardize(x[i]));
      });
      places.store(norm.out, grad);
    }
  }
}

template <class T>
void normalize(const Normalize<WeightPerChannel, T>& norm, const CudaTarget& target) {
  const auto plan = GroupTeams<T>::over(norm.groups, norm.out, norm.in);
  const auto run = [&](PartialSums partial, bool only_sums) {
    launch_blocks(normalize_channels_kernel<T>, plan.rounds(), target, norm, plan, partial,
                  only_sums);
  };
  if (plan.parts == 1 || !norm.needs_sums()) return run({}, false);

  const Scratch<SumPair> sums{plan.jobs(), target};
  run({sums.data(), plan.parts}, true);
  run({sums.data(), plan.parts}, false);
}

template <class T>
void normalize(const NormalizeBackward<WeightPerChannel, T>& norm, const CudaTarget& target) {
  const auto plan = GroupTeams<T>::over(norm.groups, norm.out, norm.in, norm.grad);
  const auto finish = [&](PartialSums partial) {
    launch_blocks(normalize_channels_gradient_kernel<T>, plan.rounds(), target, norm, plan,
                  partial);
  };
  if (!norm.needs_sums() && norm.weight_gradient == nullptr) return finish({});

  const GroupLayout groups = norm.groups;
  const GroupLayout channels =
      groups.has_adjacent_runs ? GroupLayout{1, groups.count * groups.outer, groups.inner} : groups;
  const auto by_channel = GroupTeams<T>::over(channels, norm.in, norm.grad);
  const Scratch<SumPair> sums{by_channel.jobs(), target};
  launch_blocks(sum_channel_gradients_kernel<T>, by_channel.rounds(), target, norm, by_channel,
                sums.data());
  finish({sums.data(), by_channel.parts});
}

}  // namespace devsel::detail::gpu
