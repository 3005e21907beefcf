#pragma once

// Layer and RMS normalisation. A team takes several rows, and if a row is one chunk, it keeps the
// weights and their gradients in registers from one row to the next.

#include <algorithm>
#include <cstdint>

#include <devsel/backend/common/total.hpp>
#include <devsel/backend/cuda/launch/scratch.cuh>
#include <devsel/ops/normalization/cuda/sums.cuh>

namespace devsel::detail::gpu {

template <class T>
__global__ void __launch_bounds__(block_size, 1)
    normalize_rows_kernel(const Normalize<WeightPerColumn, T> norm, const RowTeams<T> plan) {
  Chunk<T> weight{};
  Chunk<T> bias{};
  for (const std::int64_t round : block_stride(plan.rounds())) {
    const std::int64_t row = plan.teams.result(round);
    const std::int64_t start = row * plan.length;
    const double origin = row < plan.rows ? norm.origin(row) : 0;

    Chunk<T> x{};
    SumPair sums{};
    DEVSEL_KEEP_ROLLED
    for (std::int64_t chunk = 0; chunk < plan.chunks; ++chunk) {
      const ChunkPlaces<T> places = plan.places(row, chunk);
      x = places.load(norm.in + start);
      sums = sums + sums_about(origin, x, places, norm.centers);
    }
    sums = plan.teams.sum(sums);
    if (row >= plan.rows) continue;

    const auto summary = norm.summarize(row, sums);
    if (plan.teams.member() == 0) norm.store(row, summary);
    const auto standardize = Standardizer<T>::of(summary.mean, summary.scale);

    DEVSEL_KEEP_ROLLED
    for (std::int64_t chunk = plan.chunks - 1; chunk >= 0; --chunk) {
      const ChunkPlaces<T> places = plan.places(row, chunk);
      if (chunk < plan.chunks - 1) x = places.load(norm.in + start);
      if (plan.chunks > 1 || round == blockIdx.x) {
        weight = places.load(norm.weight);
        bias = places.load(norm.bias);
      }
      places.for_each([&](int i) { x[i] = (standardize(x[i]) * weight[i]) + bias[i]; });
      places.store(norm.out + start, x);
    }
  }
}

/// What one thread's rows add to the gradients of the parameters, in the columns of one chunk.
template <class T>
struct ParameterShare {
  Chunk<T> of_weight{};
  Chunk<T> of_bias{};

  __device__ __forceinline__ void add(const ChunkPlaces<T>& places, const Chunk<T>& grad,
                                      const Chunk<T>& x, Standardizer<T> standardize) {
    places.for_each([&](int i) {
      of_weight[i] += grad[i] * standardize(x[i]);
      of_bias[i] += grad[i];
    });
  }

  /// `partials` is [blocks, 2, length]. All the block's threads must call it.
  __device__ __forceinline__ void store(T* partials, const RowTeams<T>& plan,
                                        std::int64_t chunk) const {
    T* own = partials + (std::int64_t{blockIdx.x} * 2 * plan.length);
    store_sum(of_weight, own, plan, chunk);
    store_sum(of_bias, own + plan.length, plan, chunk);
  }

 private:
  /// The first team adds up what all the block's teams have.
  __device__ __forceinline__ static void store_sum(Chunk<T> sums, T* out, const RowTeams<T>& plan,
                                                   std::int64_t chunk) {
    __shared__ T shares[Chunk<T>::size][block_size];
    const int thread = static_cast<int>(threadIdx.x);
    ChunkPlaces<T> places = plan.places(0, chunk);
    places.is_wide = plan.length % plan.width == 0;
    places.for_each([&](int i) { shares[i][thread] = sums[i]; });
    __syncthreads();

    if (thread < plan.teams.size) {
      DEVSEL_KEEP_ROLLED
      for (int other = thread + plan.teams.size; other < block_size; other += plan.teams.size)
        places.for_each([&](int i) { sums[i] += shares[i][other]; });
      places.store(out, sums);
    }
    __syncthreads();
  }
};

template <class T>
__global__ void __launch_bounds__(block_size, 1)
    normalize_rows_gradient_kernel(const NormalizeBackward<WeightPerColumn, T> norm,
                                   const RowTeams<T> plan, T* partials) {
  Chunk<T> weight{};
  ParameterShare<T> share;
  for (const std::int64_t round : block_stride(norm.out != nullptr ? plan.rounds() : 0)) {
    const std::int64_t row = plan.teams.result(round);
    const std::int64_t start = row * plan.length;
    const Standardizer<T> standardize = row < plan.rows ? norm.used[row] : Standardizer<T>{};

    Chunk<T> x{};
    Chunk<T> grad{};
    const auto load = [&](const ChunkPlaces<T>& places) {
      x = places.load(norm.in + start);
      grad = places.load(norm.grad + start);
      if (plan.chunks > 1 || round == blockIdx.x) weight = places.load(norm.weight);
    };

    SumPair sums{};
    DEVSEL_KEEP_ROLLED
    for (std::int64_t chunk = 0; chunk < plan.chunks; ++chunk) {
      const ChunkPlaces<T> places = plan.places(row, chunk);
      load(places);
      Sums<T> own{};
      places.for_each(
          [&](int i) { own = own + (Sums<T>{grad[i], grad[i] * standardize(x[i])} * weight[i]); });
      sums = sums + own;
      share.add(places, grad, x, standardize);
    }
    sums = plan.teams.sum(sums);
    if (row >= plan.rows) continue;

    const auto summary = norm.summarize(row, sums);
    DEVSEL_KEEP_ROLLED
    for (std::int64_t chunk = plan.chunks - 1; chunk >= 0; --chunk) {
      const ChunkPlaces<T> places = plan.places(row, chunk);
      if (chunk < plan.chunks - 1) load(places);
      places.for_each(
          [&](int i) { x[i] = summary.gradient(grad[i] * weight[i], standardize(x[i])); });
      places.store(norm.out + start, x);
    }
  }

  if (partials == nullptr) return;
  if (norm.out != nullptr && plan.chunks == 1) return share.store(partials, plan, 0);

  DEVSEL_KEEP_ROLLED
  for (std::int64_t chunk = 0; chunk < plan.chunks; ++chunk) {
    share = {};
    for (const std::int64_t round : block_stride(plan.rounds())) {
      const std::int64_t row = plan.teams.result(round);
      if (row >= plan.rows) continue;
      const ChunkPlaces<T> places = plan.places(row, chunk);
      share.add(places, places.load(norm.grad + (row * plan.length)),
                places.load(norm.in + (row * plan.length)), norm.used[row]);
    }
    share.store(partials, plan, chunk);
  }
}

template <class T>
__global__ void __launch_bounds__(block_size)
    sum_parameter_shares_kernel(const NormalizeBackward<WeightPerColumn, T> norm, const T* partials,
                                std::int64_t count, Teams teams) {
  const std::int64_t length = norm.groups.inner;
  for (const std::int64_t round : block_stride(teams.rounds(length))) {
    const std::int64_t column = teams.result(round);
    Total<T> of_weight;
    Total<T> of_bias;
    for (const std::int64_t i : teams.share(column < length ? count : 0)) {
      of_weight.add(partials[(2 * i * length) + column]);
      of_bias.add(partials[(((2 * i) + 1) * length) + column]);
    }
    const SumPair sums = teams.sum(SumPair{of_bias.value(), of_weight.value()});
    if (column < length && teams.member() == 0) norm.store_parameters(column, sums);
  }
}

/// Enough to fill the GPU, and then up to 32 rows for each team.
inline std::int64_t blocks_for_rows(std::int64_t rounds, const CudaTarget& target) {
  const std::int64_t filling =
      std::int64_t{2} * device_attribute(cudaDevAttrMultiProcessorCount, target.gpu.index());
  return std::min(divide_up(rounds, std::min<std::int64_t>(divide_up(rounds, filling), 32)),
                  most_blocks);
}

template <class T>
void normalize(const Normalize<WeightPerColumn, T>& norm, const CudaTarget& target) {
  const auto plan = RowTeams<T>::over(norm.groups.count, norm.groups.inner, norm.out, norm.in,
                                      norm.weight, norm.bias);
  launch_blocks(normalize_rows_kernel<T>, blocks_for_rows(plan.rounds(), target), target, norm,
                plan);
}

template <class T>
void normalize(const NormalizeBackward<WeightPerColumn, T>& norm, const CudaTarget& target) {
  const auto plan = RowTeams<T>::over(norm.groups.count, norm.groups.inner, norm.out, norm.in,
                                      norm.grad, norm.weight);
  const std::int64_t blocks = blocks_for_rows(plan.rounds(), target);
  if (norm.weight_gradient == nullptr)
    return launch_blocks(normalize_rows_gradient_kernel<T>, blocks, target, norm, plan, nullptr);

  const Scratch<T> partials{blocks * 2 * plan.length, target};
  launch_blocks(normalize_rows_gradient_kernel<T>, blocks, target, norm, plan, partials.data());

  const Teams teams = Teams::for_columns(blocks, plan.length);
  launch_blocks(sum_parameter_shares_kernel<T>, teams.rounds(plan.length), target, norm,
                partials.data(), blocks, teams);
}

}  // namespace devsel::detail::gpu
