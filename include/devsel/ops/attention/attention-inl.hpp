#pragma once

#include <optional>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/attention/attention.hpp>
#include <devsel/ops/attention/cpu.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/matmul/matmul.hpp>
#include <devsel/ops/random/dropout.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/ops/softmax/softmax.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel {
namespace detail {

inline constexpr const char* attention_op = "scaled_dot_product_attention";

/// Checks the operands, and gives the shape of the scores.
inline Shape attention_scores_shape(const Shape& query, const Shape& key, const Shape& value) {
  if (query.dim() >= 2 && key.dim() >= 2 && value.dim() >= 2) {
    const std::optional<Shape> batch = broadcast(batch_of(query), batch_of(key));
    const bool batches_fit = batch && broadcast(*batch, batch_of(value));
    if (batches_fit && query[-1] == key[-1] && key[-2] == value[-2]) {
      return with_matrix(*batch, query[-2], key[-2]);
    }
  }
  fail<ShapeError>(
      "{}: query {}, key {} and value {} do not fit; expected [..., L, E], [..., S, E] and "
      "[..., S, Ev]",
      attention_op, query, key, value);
}

/// The bias that the options add to the scores, in which -infinity masks a key. Undefined if there
/// is no mask.
template <class T>
Tensor<T> attention_bias(const AttentionOptions& options, const Shape& scores, Device device) {
  const auto masking_all_but = [](const Tensor<bool>& visible) {
    return elementwise::where<T>(visible, T{0}, -math::infinity<T>);
  };
  const AnyTensor& mask = options.attn_mask;

  if (options.is_causal) {
    if (mask.defined()) fail<Error>("{}: give attn_mask or is_causal, not both", attention_op);
    return masking_all_but(arange(scores[-2], device).unsqueeze(1) >= arange(scores[-1], device));
  }
  if (!mask.defined()) return {};

  check_same_device(attention_op, device, mask.device());
  if (broadcast(scores, mask.shape()) != scores) {
    fail<ShapeError>("{}: attn_mask of shape {} does not broadcast to the scores' shape {}",
                     attention_op, mask.shape(), scores);
  }
  if (mask.dtype() == DType::boolean) return masking_all_but(mask.as<bool>());
  if (mask.dtype() == dtype_of<T>) return mask.as<T>();
  fail<Error>("{}: attn_mask must be bool or {}, but is {}", attention_op, dtype_of<T>,
              mask.dtype());
}

/// Fused attention, for CPU operands that are not empty. Records no gradient.
template <class T>
Tensor<T> attend_on_cpu(Tensor<T> query, const Tensor<T>& key, const Tensor<T>& value,
                        Tensor<T> bias, double scale) {
  const Shape batch = *broadcast(*broadcast(batch_of(query.shape()), batch_of(key.shape())),
                                 batch_of(value.shape()));
  if (query.stride(-1) != 1) query = query.contiguous();
  if (bias.defined()) {
    while (bias.dim() < 2) bias = bias.unsqueeze(0);
    const Shape with_all_keys = bias.shape().without(-1).with(bias.dim() - 1, key.size(-2));
    bias = bias.expand(with_all_keys).contiguous();
  }

  Launch launch{attention_op, query.device()};
  const Tensor<T>* operands[] = {&query, &key, &value, &bias};
  cpu::Block<T> blocks[4] = {};
  Layout heads[4];
  for (int i = 0; i < 4 && operands[i]->defined(); ++i) {
    const auto& [shape, strides, offset] = handle_of(*operands[i])->layout;
    blocks[i] = {launch.read(*operands[i]), shape[-2], shape[-1], shape[-2] == 1 ? 0 : strides[-2],
                 strides[-1]};
    heads[i] = {batch_of(shape), batch_of(strides)};
  }

  const Shape shape = with_matrix(batch, query.size(-2), value.size(-1));
  Tensor<T> out = allocate<T>(attention_op, shape, query.device());
  launch.run(Attention<T>{launch.write(out), blocks[0], blocks[1], blocks[2], blocks[3],
                          Walk<4>::over(batch, {heads, heads + 1, heads + 2, heads + 3}),
                          static_cast<T>(scale)},
             /*on_cuda=*/nullptr);
  return out;
}

}  // namespace detail

template <class T, class Key, class Value>
  requires detail::SameType<T, Key, Value> && FloatingPoint<T>
Tensor<T> scaled_dot_product_attention(const Tensor<T>& query, const Tensor<Key>& key,
                                       const Tensor<Value>& value,
                                       const AttentionOptions& options) {
  detail::check_same_device(detail::attention_op, query.device(), key.device());
  detail::check_same_device(detail::attention_op, query.device(), value.device());
  detail::check_dropout_probability(detail::attention_op, "dropout_p", options.dropout_p);
  const Shape shape = detail::attention_scores_shape(query.shape(), key.shape(), value.shape());
  const Tensor<T> bias = detail::attention_bias<T>(options, shape, query.device());

  const auto width = static_cast<double>(query.size(-1));
  const double scale = options.scale.value_or(1 / detail::math::sqrt(width));
  const bool is_inference =
      options.dropout_p == 0 && !detail::needs_gradient(query, key, value, bias);
  const bool is_empty = query.numel() == 0 || key.numel() == 0 || value.numel() == 0;
  if (is_inference && !is_empty && query.device().is_cpu()) {
    return detail::attend_on_cpu(query, key, value, bias, scale);
  }

  const Tensor<T> scores = matmul(query * scale, key.transpose(-2, -1));
  const auto attend = [&](const Tensor<T>& logits) {
    return matmul(dropout(softmax(logits, -1), options.dropout_p), value);
  };
  if (!bias.defined()) return attend(scores);

  // The softmax of a fully masked row is NaN, which would spread to the keys' gradients.
  const Tensor<bool> sees_nothing = all(bias == -detail::math::infinity<T>, -1, true);
  return where(sees_nothing, 0, attend(scores + where(sees_nothing, 0, bias)));
}

DEVSEL_INSTANTIATE_FOR_FLOATS(scaled_dot_product_attention);

}  // namespace devsel
