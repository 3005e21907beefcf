#pragma once

#include <vector>

#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/attention/attention.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/factories/factories.hpp>

namespace devsel {
namespace nn {

/// Each mask is bool and true where attention is NOT allowed, or else is added to the scores.
struct MultiheadAttentionCall {
  AnyTensor key_padding_mask = {};  ///< [batch, S]
  bool need_weights = true;  ///< Without them it is faster, and on the CPU its memory is linear.
  AnyTensor attn_mask = {};  ///< [L, S] or [batch * heads, L, S]
  bool average_attn_weights = true;
  bool is_causal =
      false;  ///< Query i attends to keys 0 to i. An `attn_mask` is taken to say the same.
};

}  // namespace nn

namespace detail {

/// The call's masks as one, for scores of shape [batch, heads, L, S].
template <FloatingPoint T>
AttentionOptions merged_masks(const nn::MultiheadAttentionCall& call, const Shape& scores,
                              bool is_batch, Device device) {
  const Shape pairs{scores[2], scores[3]};
  std::vector<AnyTensor> masks;

  if (const AnyTensor& mask = call.attn_mask; mask.defined()) {
    const Shape for_each_head = pairs.with(0, scores[0] * scores[1]);
    if (mask.shape() != pairs && mask.shape() != for_each_head) {
      fail<ShapeError>("MultiheadAttention: attn_mask must have shape {} or {}, not {}", pairs,
                       for_each_head, mask.shape());
    }
    if (!call.is_causal) masks.push_back(mask.dim() == 2 ? mask : mask.reshape(scores));
  }

  if (const AnyTensor& mask = call.key_padding_mask; mask.defined()) {
    const Shape expected = is_batch ? Shape{scores[0], scores[3]} : Shape{scores[3]};
    if (mask.shape() != expected)
      fail<ShapeError>("MultiheadAttention: key_padding_mask must have shape {}, not {}", expected,
                       mask.shape());
    masks.push_back(mask.reshape({scores[0], 1, 1, scores[3]}));
    if (call.is_causal)
      masks.emplace_back(arange(pairs[0], device).unsqueeze(1) < arange(pairs[1], device));
  }

  if (masks.empty()) return {.is_causal = call.is_causal};
  if (masks.front().dtype() == DType::boolean && masks.back().dtype() == DType::boolean) {
    const Tensor<bool> first = masks.front().as<bool>();
    return {.attn_mask = !(masks.size() == 1 ? first : first | masks.back().as<bool>())};
  }

  const auto as_terms = [](const AnyTensor& mask) -> Tensor<T> {
    if (mask.dtype() == DType::boolean)
      return where<T, T, T>(mask.as<bool>(), -math::infinity<T>, 0);
    if (mask.dtype() == dtype_of<T>) return mask.as<T>();
    fail<Error>("MultiheadAttention: a mask must be bool or {}, but one is {}", dtype_of<T>,
                mask.dtype());
  };
  return {.attn_mask = masks.size() == 1 ? as_terms(masks.front())
                                         : as_terms(masks.front()) + as_terms(masks.back())};
}

}  // namespace detail
}  // namespace devsel
