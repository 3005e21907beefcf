#pragma once

#include <optional>

#include <devsel/core/instantiate.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/ops/attention/attention.hpp>
#include <devsel/ops/attention/composed.hpp>
#include <devsel/ops/attention/fused.hpp>
#include <devsel/ops/attention/half.hpp>
#include <devsel/ops/common/widening.hpp>

namespace devsel {
namespace detail {

inline void check_attention_shapes(const Shape& query, const Shape& key, const Shape& value) {
  if (query.dim() >= 2 && key.dim() >= 2 && value.dim() >= 2) {
    const std::optional<Shape> batch = broadcast(batch_of(query), batch_of(key));
    const bool batches_fit = batch && broadcast(*batch, batch_of(value));
    if (batches_fit && query[-1] == key[-1] && key[-2] == value[-2]) return;
  }
  fail<ShapeError>(
      "{}: query {}, key {} and value {} do not fit; expected [..., L, E], [..., S, E] and "
      "[..., S, Ev]",
      attention_op, query, key, value);
}

template <class T>
void set_attention_mask(AttentionProblem<T>& problem, AnyTensor mask) {
  if (problem.is_causal) fail<Error>("{}: give attn_mask or is_causal, not both", attention_op);
  check_same_device(attention_op, problem.query.device(), mask.device());

  const Shape scores = problem.scores_shape();
  if (broadcast(scores, mask.shape()) != scores) {
    fail<ShapeError>("{}: attn_mask of shape {} does not broadcast to the scores' shape {}",
                     attention_op, mask.shape(), scores);
  }

  while (mask.dim() < 2) mask = mask.unsqueeze(0);
  if (mask.dtype() == DType::boolean) {
    problem.visible = mask.as<bool>();
  } else if (mask.dtype() == dtype_of<T>) {
    problem.bias = mask.as<T>();
  } else {
    fail<Error>("{}: attn_mask must be bool or {}, but is {}", attention_op, dtype_of<T>,
                mask.dtype());
  }
}

template <class T>
AttentionProblem<T> checked_problem(const Tensor<T>& query, const Tensor<T>& key,
                                    const Tensor<T>& value, const AttentionOptions& options) {
  constexpr const char* op = attention_op;
  check_same_device(op, query.device(), key.device());
  check_same_device(op, query.device(), value.device());
  check_fraction(op, "dropout_p", options.dropout_p);
  check_finite(op, "scale", options.scale.value_or(1));
  check_attention_shapes(query.shape(), key.shape(), value.shape());

  const double scale = options.scale.value_or(1 / math::sqrt(static_cast<double>(query.size(-1))));
  AttentionProblem<T> problem{
      query, key, value, {}, {}, options.is_causal, scale, options.dropout_p};
  if (options.attn_mask.defined()) set_attention_mask(problem, options.attn_mask);
  return problem;
}

/// Runs half-precision attention in float, so that no score is rounded.
template <HalfPrecision T, class Attend>
Attended<T> attended_wide(const Tensor<T>& query, const Tensor<T>& key, const Tensor<T>& value,
                          AttentionOptions options, Attend attend) {
  Widening widening;
  const AutocastScope unrounded{nullptr};
  options.attn_mask = AnyTensor{widening.widen(handle_or_null(options.attn_mask))};
  const Attended<float> wide = attend(wide_argument(widening, query), wide_argument(widening, key),
                                      wide_argument(widening, value), options);
  return {narrow_result<T>(widening, wide.output), narrow_result<T>(widening, wide.weights)};
}

template <FloatingPoint T>
Attended<T> attention_with_weights(const Tensor<T>& query, const Tensor<T>& key,
                                   const Tensor<T>& value, const AttentionOptions& options) {
  if constexpr (HalfPrecision<T>) {
    return attended_wide(query, key, value, options, attention_with_weights<float>);
  } else {
    return composed_attention(checked_problem(query, key, value, options));
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS(attention_with_weights);

/// Each head of the keys serves a run of the queries' heads. With the runs in a dimension of their
/// own, the keys broadcast, and are not copied.
template <class T>
Tensor<T> grouped_query_attention(const Tensor<T>& query, const Tensor<T>& key,
                                  const Tensor<T>& value, AttentionOptions options) {
  const bool has_heads = query.dim() >= 3 && key.dim() >= 3 && value.dim() >= 3;
  if (!has_heads || key.size(-3) != value.size(-3) || key.size(-3) == 0 ||
      query.size(-3) % key.size(-3) != 0) {
    fail<ShapeError>(
        "{}: with enable_gqa, key {} and value {} need one number of heads, which divides that of "
        "query {}",
        attention_op, key.shape(), value.shape(), query.shape());
  }

  const Shape runs{key.size(-3), query.size(-3) / key.size(-3)};
  AnyTensor& mask = options.attn_mask;
  if (mask.defined() && mask.dim() >= 3) {
    if (mask.size(-3) != 1 && mask.size(-3) != query.size(-3)) {
      fail<ShapeError>("{}: attn_mask of shape {} does not fit the heads of query {}", attention_op,
                       mask.shape(), query.shape());
    }
    mask = mask.size(-3) == 1 ? mask.unsqueeze(-3) : mask.unflatten(-3, runs);
  }

  options.enable_gqa = false;
  return scaled_dot_product_attention(query.unflatten(-3, runs), key.unsqueeze(-3),
                                      value.unsqueeze(-3), options)
      .flatten(-4, -3);
}

}  // namespace detail

template <class T, class Key, class Value>
  requires detail::SameType<T, Key, Value> && FloatingPoint<T>
Tensor<T> scaled_dot_product_attention(const Tensor<T>& query, const Tensor<Key>& key,
                                       const Tensor<Value>& value,
                                       const AttentionOptions& options) {
  if constexpr (HalfPrecision<T>) {
    if (Tensor<T> out = detail::try_half_attention(query, key, value, options); out.defined())
      return out;

    const auto attend = [](const auto&... wide) {
      return Attended<float>{scaled_dot_product_attention(wide...), {}};
    };
    return detail::attended_wide(query, key, value, options, attend).output;
  } else {
    if (options.enable_gqa) return detail::grouped_query_attention(query, key, value, options);

    const detail::AttentionProblem<T> problem = detail::checked_problem(query, key, value, options);
    const bool is_empty = query.numel() == 0 || key.numel() == 0 || value.numel() == 0;
    if (is_empty) return detail::composed_attention(problem).output;
    return detail::FusedAttention<T>::run(problem);
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS(scaled_dot_product_attention);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/attention/cuda.cuh>
#endif
