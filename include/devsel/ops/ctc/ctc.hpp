#pragma once

#include <cstdint>

#include <devsel/ops/ctc/lengths.hpp>
#include <devsel/ops/loss/options.hpp>

namespace devsel {

struct CTCOptions {
  std::int64_t blank = 0;
  Reduction reduction = Reduction::mean;  ///< The mean first divides by each target's length.
  bool zero_infinity = false;  ///< Makes the loss and gradient 0 where no alignment is possible.
};

/// Connectionist temporal classification: -log of the probability of each target, summed over its
/// alignments with the frames of `log_probs`, which has shape [T, N, C] or [T, C]. The targets are
/// padded to [N, S], or concatenated in one dimension.
///
/// The gradient is the true one with respect to `log_probs`. PyTorch's has exp(log_probs) added,
/// which makes no difference after log_softmax.
template <FloatingPoint T, detail::IndexType Label = std::int64_t>
Tensor<T> ctc_loss(const Tensor<T>& log_probs, const Tensor<Label>& targets,
                   const detail::CtcLengths& input_lengths,
                   const detail::CtcLengths& target_lengths, CTCOptions options = {});

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/ctc/ctc-inl.hpp>
#endif
