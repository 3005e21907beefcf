#pragma once

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/ctc/arguments.hpp>
#include <devsel/ops/ctc/cpu.hpp>
#include <devsel/ops/ctc/ctc.hpp>
#include <devsel/ops/loss/reduce_losses.hpp>
#include <devsel/ops/scan/scan.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel {
namespace detail {

/// The tensors of a CtcBatch.
template <class T>
struct CtcProblem {
  Saved<T> log_probs;
  Tensor<std::int64_t> extents;
  Tensor<std::int64_t> states;
  bool zero_infinity;

  struct Swept {
    Tensor<T> losses;
    Tensor<double> paths;
  };

  CtcBatch<T> batch(Launch& launch) const {
    return {launch.read(*log_probs), launch.read(extents), launch.read(states), states.size(1),
            log_probs->size(0),      log_probs->size(1),   log_probs->size(2)};
  }

  Swept sweep(const char* op, bool reversed) const {
    const Device device = log_probs->device();
    Swept out{allocate<T>(op, {log_probs->size(1)}, device),
              allocate<double>(op, {states.size(1), log_probs->size(0)}, device)};
    if (out.losses.numel() == 0) return out;

    Launch launch{op, device};
    launch.run(CtcSweep<T>{launch.write(out.losses), launch.write(out.paths), batch(launch),
                           reversed, zero_infinity});
    return out;
  }

  Tensor<T> gradient(const Tensor<T>& grad, const Tensor<double>& forward_paths) const {
    constexpr const char* op = "ctc_loss_backward";
    const Tensor<double> reversed_paths = sweep(op, true).paths;
    const Tensor<T> grads = grad.contiguous();
    Tensor<T> out = zeros_like(*log_probs);
    if (out.numel() == 0) return out;

    const Grid grid{out.size(0), out.size(1), states.size(1) / out.size(1)};
    Launch launch{op, out.device()};
    launch.run(CtcGradient<T>{grid, launch.write(out), launch.read(grads),
                              launch.read(forward_paths), launch.read(reversed_paths),
                              batch(launch), zero_infinity});
    return out;
  }
};

/// For contiguous operands on one device. There is room for the states of every label in `targets`,
/// so the host need not know the lengths.
template <class T, class Label>
CtcProblem<T> ctc_problem(const Tensor<T>& log_probs, const Tensor<Label>& targets,
                          const Tensor<Label>& input_lengths, const Tensor<Label>& target_lengths,
                          const CTCOptions& options) {
  constexpr const char* op = "ctc_loss";
  const Device device = log_probs.device();
  const std::int64_t sequences = log_probs.size(1);
  const std::int64_t state_count = (2 * targets.numel()) + sequences;
  CtcProblem<T> problem{Saved{log_probs}, allocate<Label>(op, {sequences, 3}, device),
                        allocate<Label>(op, {2, state_count}, device), options.zero_infinity};

  Tensor<Label> starts;
  if (targets.dim() == 1) starts = cumsum(target_lengths, 0) - target_lengths;

  Launch launch{op, device};
  FaultReporter length_faults = launch.faults();
  length_faults.op = "ctc_loss: the lengths do not fit the frames of log_probs or the targets";
  launch.run(CtcStates{.grid = {sequences, 1, targets.size(-1) + 1},
                       .extents = launch.write(problem.extents),
                       .states = launch.write(problem.states),
                       .state_count = state_count,
                       .targets = launch.read(targets),
                       .starts = launch.read(starts),
                       .input_lengths = launch.read(input_lengths),
                       .target_lengths = launch.read(target_lengths),
                       .width = targets.size(-1),
                       .frames = log_probs.size(0),
                       .classes = log_probs.size(2),
                       .blank = options.blank,
                       .label_faults = launch.faults(),
                       .length_faults = length_faults});
  return problem;
}

}  // namespace detail

template <FloatingPoint T, detail::IndexType Label>
Tensor<T> ctc_loss(const Tensor<T>& log_probs, const Tensor<Label>& targets,
                   const detail::CtcLengths& input_lengths,
                   const detail::CtcLengths& target_lengths, CTCOptions options) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(ctc_loss<float>, log_probs, targets, input_lengths,
                                    target_lengths, options);
  } else {
    constexpr const char* op = "ctc_loss";
    if (log_probs.dim() != 2 && log_probs.dim() != 3) {
      detail::fail<ShapeError>("{}: log_probs must have shape [T, N, C] or [T, C], not {}", op,
                               log_probs.shape());
    }
    const bool is_batch = log_probs.dim() == 3;
    const Tensor<T> x = (is_batch ? log_probs : log_probs.unsqueeze(1)).contiguous();
    detail::check_ctc_targets(x.shape(), targets, options.blank);

    const auto frames =
        detail::ctc_lengths<Label>("input_lengths", input_lengths, x.size(1), x.size(0));
    auto labels =
        detail::ctc_lengths<Label>("target_lengths", target_lengths, x.size(1), targets.size(-1));
    detail::check_concatenated(targets, labels);

    // As in PyTorch, the targets and lengths need not be on the device of log_probs.
    labels = labels.to(x.device());
    const detail::CtcProblem<T> problem = detail::ctc_problem(
        x, targets.to(x.device()).contiguous(), frames.to(x.device()), labels, options);
    const auto swept = problem.sweep(op, false);
    if (detail::needs_gradient(x)) {
      detail::record(op, swept.losses,
                     wrt(x, [problem, paths = swept.paths](const Tensor<T>& grad) {
                       return problem.gradient(grad, paths);
                     }));
    }

    if (options.reduction == Reduction::mean) {
      return mean(swept.losses / maximum(labels.template to<T>(), 1));
    }
    const Tensor<T> losses = is_batch ? swept.losses : swept.losses.squeeze(0);
    return detail::reduce_losses(op, losses, options.reduction);
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS(ctc_loss);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/ctc/cuda.cuh>
#endif
