#pragma once

#include <cstdint>

#include <devsel/ops/ctc/lengths.hpp>
#include <devsel/ops/factories/factories.hpp>

// These are templates so that only a program that calls ctc_loss compiles them.

namespace devsel::detail {

/// `log_probs` has shape [T, N, C].
template <class Label>
void check_ctc_targets(const Shape& log_probs, const Tensor<Label>& targets, std::int64_t blank) {
  if (targets.dim() != 1 && (targets.dim() != 2 || targets.size(0) != log_probs[1])) {
    fail<ShapeError>("ctc_loss: the targets must have shape [{}, S] or one dimension, not {}",
                     log_probs[1], targets.shape());
  }
  if (blank < 0 || blank >= log_probs[2]) {
    fail<Error>("ctc_loss: blank is {}, but there are {} classes", blank, log_probs[2]);
  }
}

/// One length for each sequence, on the device where they were given. Those on the CPU must be from
/// 0 to `most`. The kernel checks the others, though it cannot name a wrong value.
template <class Label>
Tensor<Label> ctc_lengths(const char* name, const CtcLengths& given, std::int64_t sequences,
                          std::int64_t most) {
  Tensor<Label> lengths = given.tensor.defined()
                              ? given.tensor.flatten().contiguous()
                              : from_vector<Label>(given.list, {-1}, DeviceType::cpu);
  if (lengths.numel() != sequences) {
    fail<ShapeError>("ctc_loss: {} has {} entries, but there are {} sequences", name,
                     lengths.numel(), sequences);
  }
  if (!lengths.device().is_cpu()) return lengths;

  for (const Label length : lengths.to_vector()) {
    if (length >= 0 && length <= most) continue;
    fail<ShapeError>("ctc_loss: {} must be from 0 to {}, but one is {}", name, most, length);
  }
  return lengths;
}

template <class Label>
void check_concatenated(const Tensor<Label>& targets, const Tensor<Label>& lengths) {
  if (targets.dim() != 1 || !lengths.device().is_cpu()) return;

  std::int64_t total = 0;
  for (const Label length : lengths.to_vector()) total += length;
  if (total == targets.numel()) return;
  fail<ShapeError>("ctc_loss: target_lengths add up to {}, but the targets have {} labels", total,
                   targets.numel());
}

}  // namespace devsel::detail
