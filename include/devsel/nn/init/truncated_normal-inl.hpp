#pragma once

#include <devsel/backend/cpu/loops/grid.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/nn/init/kernel.hpp>
#include <devsel/nn/init/truncated_normal.hpp>
#include <devsel/ops/random/generator.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

DEVSEL_INLINE void check_truncation(const nn::init::TruncNormalOptions& options) {
  constexpr const char* op = "trunc_normal_";
  check_finite(op, "mean", options.mean);
  check_finite(op, "std", options.std);
  if (options.std <= 0) fail<Error>("{}: std must be above 0, but it is {}", op, options.std);

  const bool has_values = options.a <= options.b && options.a < math::infinity<double> &&
                          options.b > -math::infinity<double>;
  if (!has_values) fail<Error>("{}: no number is from a = {} to b = {}", op, options.a, options.b);
}

/// A narrow range takes uniform candidates, and a wide one exponential candidates.
inline TruncationProposal truncation_proposal(const nn::init::TruncNormalOptions& options) {
  using Source = TruncationProposal::Source;
  const auto [mean, deviation, a, b] = options;
  const double low = (a - mean) / deviation;
  const double high = (b - mean) / deviation;
  const double width = (b - a) / deviation;
  const double curvature = width * width / 2;

  if (low < 0 && high > 0) {
    if (width > 2.5) return {Source::laplace, mean, deviation, 0.5, -1, 0.5, low, high};
    return {Source::uniform, a, b - a, low * low / 2, low * width, curvature, 0, 1};
  }

  // In a tail, candidates are measured from the nearer bound, so that no precision is lost.
  const double origin = low >= 0 ? a : b;
  const double direction = low >= 0 ? 1 : -1;
  const double distance = low >= 0 ? low : -high;
  const double rate = (distance / 2) + __builtin_hypot(distance / 2, 1);
  if (width * rate > 1.5) {
    const double scale = direction * deviation / rate;
    const double bend = 1 / (2 * rate * rate);
    return {Source::exponential, origin, scale, bend, -2 * bend, bend, 0, width * rate};
  }
  return {Source::uniform, origin, direction * (b - a), 0, distance * width, curvature, 0, 1};
}

template <FloatingPoint T>
Tensor<T> truncated_normal_like(const Tensor<T>& x, const nn::init::TruncNormalOptions& options) {
  constexpr const char* op = "trunc_normal_";
  constexpr int cost = 50;
  const TruncationProposal proposal = truncation_proposal(options);
  const bool is_centred = proposal.source == TruncationProposal::Source::laplace;
  const Tensor<T> normals = is_centred ? randn_like(x) : Tensor<T>{};
  Tensor<T> out = allocate<T>(op, x.shape(), x.device());

  Launch launch{op, x.device()};
  launch.run(TruncatedNormal<T>{Grid{x.numel(), 1, cost}, launch.write(out), launch.read(normals),
                                next_sequence(x.device()), proposal, options.a, options.b});
  return out;
}

DEVSEL_INSTANTIATE_FOR_COMPUTE_FLOATS(truncated_normal_like);

}  // namespace devsel::detail

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/nn/init/cuda.cuh>
#endif
